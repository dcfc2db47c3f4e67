"""Models of a whole data set, one to a file. A file that starts with `_` holds a model's cases, laws and mistakes."""
