"""Integrals and sums of an expression in one variable, with every part of the range bounded first."""
