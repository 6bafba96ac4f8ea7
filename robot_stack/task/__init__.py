"""The fetch task, which knows the world only through the Robot protocol."""
