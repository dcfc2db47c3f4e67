"""Each format that a report is written in."""
