"""Judging samplers, whose draws have no one right value."""
