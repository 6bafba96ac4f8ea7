"""A specific object's coloured surface, laid on what a depth camera sees standing on a table."""
