"""Results as records and as pandas frames."""
