"""Giving a tree its meaning: each operator, function and special call, compiled to a function of the symbols."""
