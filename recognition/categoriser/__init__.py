"""Mansur and Kuno's choice of a recognition method for each object (their figure 1 and table 1)."""
