from .camera import look_at as look_at
from .camera import pinhole as pinhole
from .generators import generate as generate
from .shape import Shape as Shape
from .studio import Studio as Studio
from .table import Table as Table
from .world import World as World
