"""Reading OBJ, STL, PLY and GLB models."""
