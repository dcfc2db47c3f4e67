"""Conjugate priors: canonical, non-informative, and read as data."""
