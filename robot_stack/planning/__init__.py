"""Collision checking, and the planning of motions, grasps and placements."""
