"""Synthesised commands for the speech benchmarks."""
