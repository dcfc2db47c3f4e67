"""From the claims of a step to its verdict."""
