"""From a file in any of the formats to its prose and its formulas, in order."""
