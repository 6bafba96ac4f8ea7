"""Helpers for 2-D images, which know nothing of objects."""
