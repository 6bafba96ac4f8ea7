"""The simulator behind the Robot protocol."""
