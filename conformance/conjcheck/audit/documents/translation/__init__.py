"""From a step of a document to a claim, once for each reading that the text leaves open."""
