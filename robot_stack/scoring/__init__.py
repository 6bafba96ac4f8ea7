"""Judging runs after they end, from the simulator's truth."""
