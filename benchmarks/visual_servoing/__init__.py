"""Support for the servo's benchmarks."""
