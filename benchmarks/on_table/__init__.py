"""Support for the benchmarks of recognition on a table."""
