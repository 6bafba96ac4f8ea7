"""The object library: what has been taught, where it is kept, and how it is used."""
