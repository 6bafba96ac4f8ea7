"""Turns photos and meshes into objects of the library."""
