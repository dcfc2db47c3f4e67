"""The text of a claim as a tree, and the tree as text again."""

from conjcheck.audit.syntax.tree import (
    COMPARISONS,
    ORDERINGS,
    RELATIONS,
    Malformed,
    Node,
    Span,
    call,
    misspelt,
    name,
    nearest,
    number,
)

__all__ = [
    "COMPARISONS",
    "ORDERINGS",
    "RELATIONS",
    "Malformed",
    "Node",
    "Span",
    "call",
    "misspelt",
    "name",
    "nearest",
    "number",
]
