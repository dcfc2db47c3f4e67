"""Following Python code down both sides of an `if` that asks about a variable."""

from collections.abc import Callable
from contextvars import ContextVar
from typing import Any

from conjref.symbolic.nodes import Formula
from conjref.symbolic.numbers import Opaque

_MOST_DECISIONS = 5


class _Undecided(Exception):
    def __init__(self, gap: Formula) -> None:
        self.gap = gap


_path: ContextVar[dict[Formula, int] | None] = ContextVar("path", default=None)  # the sign that each gap has on it


def is_following() -> bool:
    """Whether Python code is being followed down a path."""
    return _path.get() is not None


def decided_sign(gap: Formula) -> int:
    """The sign that an expression has on the path that is being followed."""
    if (path := _path.get()) is None:
        raise Opaque("a formula branches on its variable in a way that cannot be recorded")
    if gap not in path:
        raise _Undecided(gap)
    return path[gap]


def every_path(code: Callable[[], Any], join: Callable[..., Any], signs: dict[Formula, int] | None = None) -> Any:
    """Run the code once for each sign of what it asks about. `join` takes that, and the three results."""
    signs = signs or {}
    token = _path.set(signs)
    try:
        return code()
    except _Undecided as question:
        gap = question.gap
    finally:
        _path.reset(token)
    if len(signs) == _MOST_DECISIONS:
        raise Opaque("a formula branches on its variable too many times")
    return join(gap, *(every_path(code, join, signs | {gap: sign}) for sign in (-1, 0, 1)))
