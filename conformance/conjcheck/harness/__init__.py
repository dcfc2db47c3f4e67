"""Scoring a library: asking it questions, checking the answers, and explaining the failures."""
