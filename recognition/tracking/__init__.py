"""Tracking one object's mask from frame to frame."""
