"""Comparing the points of independent members of one family: which is larger, by how much, and in what ratio."""
