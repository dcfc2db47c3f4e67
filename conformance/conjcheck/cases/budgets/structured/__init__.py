"""Budgets for filters, Gaussian processes and mixtures."""
