"""From a caller's values and data to exact, valid inputs."""
