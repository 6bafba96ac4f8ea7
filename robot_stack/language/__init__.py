"""Understanding typed or heard English. Pure Python, and quick to import."""
