"""Long data in NumPy arrays or on disk, and exact sums over it."""
