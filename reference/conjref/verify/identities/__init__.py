"""What formulas that are no operations must satisfy: those of the theory, and a pair's statistics."""
