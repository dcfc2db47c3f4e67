"""Drawing the inputs of cases."""
