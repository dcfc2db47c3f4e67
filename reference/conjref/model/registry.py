"""Every family, pair and structured model that has been defined, ours or a user's, by id."""

from typing import Any

from conjref.errors import InputError

FAMILIES: dict[str, Any] = {}
PAIRS: dict[str, Any] = {}
STRUCTURED: dict[str, Any] = {}


def register(table: dict[str, Any], cls: Any) -> None:
    """Running a definition again replaces it, as in a notebook. Taking another class's id raises InputError."""
    taken = table.get(cls.id, cls)
    if taken.__qualname__ != cls.__qualname__ or is_shipped(taken) != is_shipped(cls):
        raise InputError(f"the id {cls.id!r} already belongs to {taken.__module__}.{taken.__qualname__}")
    table[cls.id] = cls


def is_shipped(cls: type) -> bool:
    return cls.__module__.startswith("conjref.")
