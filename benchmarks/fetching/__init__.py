"""What the fetch benchmarks share."""
