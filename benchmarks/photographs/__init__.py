"""Reading and splitting the photographs of docs/data.md, for the class benchmarks."""
