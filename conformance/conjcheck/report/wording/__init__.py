"""What reports say, worded once for every format."""
