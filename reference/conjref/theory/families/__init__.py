"""Exponential families: their coordinates, and those known only by h and T."""
