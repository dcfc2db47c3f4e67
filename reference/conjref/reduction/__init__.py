"""Integrals of expressions. The structure of an integrand decides each step, and no step rests on sampled values."""
