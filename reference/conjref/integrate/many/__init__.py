"""Integrals in several dimensions, for integrands that come apart in the right coordinates."""
