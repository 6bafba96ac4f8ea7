"""Segmentation and recognition of the objects on a table, in RGB-D images."""

from recognition.tabletop.plane import Plane, find_table
from recognition.tabletop.segments import Segment, Tabletop, segment

__all__ = ["Plane", "Segment", "Tabletop", "find_table", "segment"]
