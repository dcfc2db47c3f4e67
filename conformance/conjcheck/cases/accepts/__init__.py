"""The inputs that a function declares that it takes."""
