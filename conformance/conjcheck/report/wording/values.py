"""A failure's inputs and results, written short enough to read."""

from collections.abc import Iterator
from typing import Any

from conjcheck.report.escaping import one_line

_MOST = 8  # entries shown of a list; of each list inside another, half as many
_DEEPEST = 6


def shown(value: Any, depth: int = 0, most: int = _MOST) -> str:
    match value:
        case _ if depth > _DEEPEST:
            return "..."
        case float():
            return repr(value).removesuffix(".0")
        case {"block": block, "repeat": repeat}:
            return f"{shown(block, depth + 1, most)} * {repeat}"
        case dict():
            return " ".join(f"{name}={shown(entry, depth + 1, most)}" for name, entry in value.items())
        case list() | tuple():
            entries = [shown(entry, depth + 1, _MOST // 2) for entry in value[:most]]
            return f"[{', '.join(entries)}{f', ... {len(value) - most:,} more' if len(value) > most else ''}]"
    return one_line(str(value))


def shown_inputs(inputs: dict[str, Any]) -> str:
    """As in `prior shape=2 rate=1, data=[10, 12, 8]`."""
    return ", ".join(
        f"{name}{' ' if isinstance(value, dict) and 'block' not in value else '='}{shown(value)}"
        for name, value in inputs.items()
        if value != {}
    )


def aligned(expected: Any, got: Any) -> tuple[str, str]:
    """Two results, with each parameter of one right above the same of the other."""
    if not (isinstance(expected, dict) and isinstance(got, dict) and expected.keys() == got.keys()):
        return shown(expected), shown(got)
    columns = [(shown({name: expected[name]}), shown({name: got[name]})) for name in expected]
    differing = [pair for pair in columns if pair[0] != pair[1]]
    if 0 < len(differing) < len(columns) and sum(len(pair[0]) for pair in columns) > 90:
        columns = [*differing, ("", "(the other parameters agree)")]
    above, below = (" ".join(pair[side].ljust(max(map(len, pair))) for pair in columns).rstrip() for side in (0, 1))
    return above, below


def furthest(expected: Any, got: Any) -> str:
    """The entry in which two results differ most, if they have too many to compare by eye."""
    entries = list(_paired(expected, got, ""))
    if len(entries) <= 4:
        return ""
    path, wanted, found = max(entries, key=lambda entry: _gap(entry[1], entry[2]))
    return f"{path.lstrip('.')} should be {shown(wanted)}, and is {shown(found)}" if wanted != found else ""


def _paired(expected: Any, got: Any, path: str) -> Iterator[tuple[str, Any, Any]]:
    if len(path) > 100:
        return
    if isinstance(expected, dict) and isinstance(got, dict):
        for name in (name for name in expected if name in got):
            yield from _paired(expected[name], got[name], f"{path}.{name}")
    elif isinstance(expected, list | tuple) and isinstance(got, list | tuple):
        for index, pair in enumerate(zip(expected, got, strict=False)):
            yield from _paired(pair[0], pair[1], f"{path}[{index}]")
    else:
        yield path, expected, got


def _gap(wanted: Any, found: Any) -> float:
    if wanted == found:
        return 0.0
    try:
        return abs(wanted - found) / max(abs(wanted), abs(found))
    except (TypeError, OverflowError):  # one is not finite, or is no number
        return float("inf")
