"""What a run is asked to do, and the `[tool.conjcheck]` table that can say so."""

import tomllib
from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec import Meta

from conjcheck.harness.adapter.targets import split_target
from conjcheck.harness.results import GENERATED, FailOn
from conjref.errors import InputError, unknown

MAX_EXAMPLES = 10_000_000
DEFAULT_EXAMPLES = 10
DEFAULT_SWEEP = 256
_SHARD_DIGITS = 8
_PATHS = ("baseline", "fixtures", "out")


class Options(msgspec.Struct, frozen=True, kw_only=True):
    """The keywords of `conjcheck.run`."""

    exec: str | None = None  # a command that speaks the protocol, in place of a target
    only: tuple[str, ...] = ()  # globs of operations, pairs or families
    exclude: tuple[str, ...] = ()  # the same, to leave out
    sweep: Annotated[int, Meta(ge=0, le=MAX_EXAMPLES)] = DEFAULT_SWEEP  # everyday cases on each operation
    examples: Annotated[int, Meta(ge=0, le=MAX_EXAMPLES)] | None = None  # of the search, on each operation
    seed: Annotated[int, Meta(ge=0)] = 0
    fail_on: FailOn = "inaccurate"
    baseline: str | None = None
    thorough: bool = False  # sweep an operation that fails more densely, so that a baseline can tell where it does
    fixtures: str | None = None  # a folder in place of the shipped set
    pin: Annotated[int, Meta(ge=1)] | None = None  # the last release of the fixtures that counts
    plugins: tuple[str, ...] = ()  # files or modules that define pairs and families
    case: str | None = None  # OPERATION/CASE, to run that alone
    inputs: str | None = None  # JSON, for a case of the sweep or the search
    shard: tuple[int, int] | None = None  # I of N, from 1
    timeout: Annotated[float, Meta(gt=0, le=86_400)] = 10.0  # seconds for one call
    jobs: Annotated[int, Meta(ge=1, le=1_024)] = 1
    isolate: bool = True  # False calls a Python library in this process, as a debugger needs


def read_options(given: dict[str, Any]) -> Options:
    """None stands for the default."""
    values = {
        name: str(value) if isinstance(value, Path) else value for name, value in given.items() if value is not None
    }
    for name, value in values.items():
        if name not in Options.__struct_fields__:
            raise unknown("setting", name, Options.__struct_fields__)
        if name in ("only", "exclude", "plugins"):
            values[name] = [value] if isinstance(value, str) else value
    if isinstance(shard := values.get("shard"), str):
        parts = shard.partition("/")[::2]
        values["shard"] = [int(part) if part.isdecimal() and len(part) <= _SHARD_DIGITS else 0 for part in parts]
    try:
        options = msgspec.convert(values, Options)
    except msgspec.ValidationError as error:
        problem, _, name = str(error).partition(" - at `$.")
        choices = "; expected wrong, error, inaccurate or fragile" if name.startswith("fail_on") else ""
        raise InputError(f"bad setting {name.rstrip('`')}: {problem}{choices}") from None
    if options.shard and not 1 <= options.shard[0] <= options.shard[1]:
        raise InputError(f"a shard is I/N, with I from 1 to N, got {shard}")
    if options.inputs is not None and not (options.case or "").partition("/")[2].startswith(GENERATED):
        raise InputError("inputs go with a case of the sweep or the search, such as OPERATION/search-stress")
    if options.seed >= 2**63:
        raise InputError("a seed must be under 2^63")
    return options


def with_project(target: Any, given: dict[str, Any], start: Path) -> tuple[Any, dict[str, Any]]:
    """The target and settings, over those of the nearest pyproject.toml. Its table for another target is ignored."""
    given = {name: value for name, value in given.items() if value is not None}
    path = next((file for folder in (start, *start.parents) if (file := folder / "pyproject.toml").is_file()), None)
    table = _table(path) if path else {}
    own, command = table.pop("target", None), table.pop("exec", None)
    if target is None and "exec" not in given:
        return own, table | {"exec": command} | given
    same = _is_same(own, target) if target is not None else command == given["exec"]
    names_a_library, is_object = bool(own or command), not isinstance(target, str | None)
    applies = same or not names_a_library or is_object
    return target, (table if applies else {}) | given


def _is_same(own: Any, target: Any) -> bool:
    return isinstance(own, str) and isinstance(target, str) and _identity(own) == _identity(target)


def _identity(target: str) -> tuple[Path, str]:
    """One adapter can be named with or without its attribute, and as a file or as a module."""
    place, attribute = split_target(target)
    file = place if place.endswith(".py") else place.replace(".", "/") + ".py"
    return Path(file).resolve(), attribute


def _table(path: Path) -> dict[str, Any]:
    try:
        tool = tomllib.loads(path.read_text(encoding="utf-8")).get("tool", {})
    except (tomllib.TOMLDecodeError, UnicodeDecodeError, RecursionError) as error:
        raise InputError(f"{path}: {error}") from None
    table = tool.get("conjcheck", {}) if isinstance(tool, dict) else {}
    if not isinstance(table, dict):
        raise InputError(f"{path}: tool.conjcheck must be a table")
    settings = {name.replace("-", "_"): value for name, value in table.items()}
    for name, value in settings.items():
        if name not in (known := ("target", "out", *Options.__struct_fields__)):
            raise unknown(f"setting in {path}:", name, known)
        if name in (*_PATHS, "target") and not isinstance(value, str):
            raise InputError(f"{path}: {name} must be text")
        if name in _PATHS or (name == "target" and split_target(value)[0].endswith(".py")):
            settings[name] = _beside(path, value)
        elif name == "plugins" and isinstance(value, list):
            settings[name] = [_beside(path, entry) if str(entry).endswith(".py") else entry for entry in value]
    return settings


def _beside(project: Path, name: str) -> str:
    return name if project.parent == Path.cwd() else str(project.parent / name)
