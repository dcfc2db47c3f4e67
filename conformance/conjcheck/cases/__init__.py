"""The questions that implementations are asked: their inputs, answers and error budgets."""
