"""General numerical methods, one of each: roots, maxima, derivatives, coordinates and drawing from a domain."""
