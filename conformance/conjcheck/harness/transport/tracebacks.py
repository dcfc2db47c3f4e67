"""Where an exception was raised, in words that tell a library's fault from its adapter's."""

import traceback
from collections.abc import Collection
from pathlib import Path

_HARNESS = str(Path(__file__).parents[1])


def raised_at(error: BaseException, adapter_files: Collection[str]) -> str:
    """Empty if no line of the adapter or the library was running, as when a compiled function is called directly."""
    lines = [(frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(error.__traceback__)]
    if not (lines := [(file, line) for file, line in lines if not file.startswith(_HARNESS)]):
        return ""
    if lines[-1][0] in adapter_files:
        return f"{_named(*lines[-1])}, in the adapter"
    callers = [f", called from {_named(file, line)}" for file, line in lines if file in adapter_files]
    return f"{_named(*lines[-1])}, in the library{''.join(callers[-1:])}"


def _named(file: str, line: int) -> str:
    """Without the folders that differ from one machine to the next."""
    path = Path(file)
    if "site-packages" in path.parts:
        path = Path(*path.parts[path.parts.index("site-packages") + 1 :])
    elif path.is_absolute():
        path = path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else Path(*path.parts[-2:])
    return f"{path.as_posix()}:{line}"
