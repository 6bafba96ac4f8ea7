"""Tracking one object's mask from frame to frame."""

from recognition.tracking.tracker import Tracker

__all__ = ["Tracker"]
