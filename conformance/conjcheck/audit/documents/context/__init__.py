"""What a document says around its formulas: models, definitions, conditions and the steps to check."""
