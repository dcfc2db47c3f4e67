"""Explaining a failure: its likely cause, and its smallest example."""
