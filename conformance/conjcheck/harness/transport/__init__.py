"""Carrying requests to a library in another process, and its replies back."""
