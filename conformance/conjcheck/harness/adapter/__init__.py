"""How a library is hooked up, and what it can be asked."""
