"""The papers' experiments, peers and timings."""
