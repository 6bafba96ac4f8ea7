"""Training a class detector from photos."""
