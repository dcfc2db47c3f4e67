"""The text and the picture of `conjcheck explain`."""
