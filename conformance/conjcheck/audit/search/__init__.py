"""Searching for a point at which a claim fails."""
