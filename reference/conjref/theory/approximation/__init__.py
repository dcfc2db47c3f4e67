"""Approximating a density by a member of an exponential family."""
