"""The recognisers behind one interface, `Method`: for classes, plain instances and textured instances."""

from recognition.methods.classes import ClassMethod
from recognition.methods.instances import PlainInstanceMethod, TexturedInstanceMethod
from recognition.methods.protocol import Method

__all__ = ["ClassMethod", "Method", "PlainInstanceMethod", "TexturedInstanceMethod"]
