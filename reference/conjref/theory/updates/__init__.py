"""One update, told in full."""
