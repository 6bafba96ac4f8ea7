"""Support for the benchmarks of specific objects."""
