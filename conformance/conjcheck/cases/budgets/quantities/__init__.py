"""Budgets for the quantities that libraries compute by other methods than the reference's formula."""
