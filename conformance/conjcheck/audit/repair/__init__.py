"""Explaining a refuted claim: a simple counterexample, the region where it holds, and a repair."""
