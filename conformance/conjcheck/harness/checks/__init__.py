"""The checks that a run makes on one operation."""
