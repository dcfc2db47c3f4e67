"""Claims as their authors write them, in a TOML file or in Python."""

import os
import re
import tomllib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from conjcheck.audit.limits import MAX_CLAIMS, MAX_FILE_BYTES
from conjcheck.audit.results import FORMAT, Verdict
from conjcheck.audit.syntax import Malformed, Span, nearest
from conjref.errors import InputError, unknown

SEARCHED_SUFFIXES = (".tex", ".md", ".qmd", ".rmd", ".rst", ".ipynb")  # of the documents that a folder is searched for
DOCUMENT_SUFFIXES = (*SEARCHED_SUFFIXES, ".txt", ".markdown")


class Claim(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A formula, with what it takes for granted. The keys of a [[claim]] table are the same as these fields."""

    holds: str
    id: str = ""
    for_all: Mapping[str, str] = {}
    let: str | Sequence[str] | Mapping[str, Any] = ()
    assume: str | Sequence[str] = ()
    model: str | Sequence[str] | Mapping[str, str | Sequence[str]] = ()  # its lines, or those of each named model
    observed: str | Sequence[str] = ()
    expect: Verdict = "holds"
    source: str = ""
    note: str = ""


class ClaimTable(NamedTuple):
    """A claim's table as it was written. Its keys are checked later, so that one bad claim does not stop the others."""

    id: str
    table: Mapping[str, Any]
    lines: tuple[str, ...] = ()  # of the file, from its [[claim]] to the next
    first_line: int = 0

    def claim(self) -> Claim:
        for key in self.table:
            if key not in Claim.__struct_fields__:
                hint = nearest(key, Claim.__struct_fields__) or f"its keys are {', '.join(Claim.__struct_fields__)}"
                raise Malformed(f"a claim has no key {key}", hint, Span.whole(key))
        if "holds" not in self.table:
            raise Malformed("the claim has no formula", 'add one, as in holds = "a + a == 2*a"')
        try:
            return msgspec.convert({**self.table, "id": self.id}, Claim)
        except msgspec.ValidationError as error:
            field = re.search(r"\$\.(\w+)", str(error))
            hint = _SHAPES.get(field[1], "write it in quotes") if field else ""
            raise Malformed(str(error).replace("`$.", "`"), hint, Span.whole(field[1]) if field else None) from None

    def line_of(self, *fragments: str) -> int | None:
        """The file's line that holds the first of these pieces of text to be found in the claim."""
        for fragment in filter(None, map(str.strip, fragments)):
            for pattern in (f'"{fragment}"', f"'{fragment}'", fragment):
                for offset, line in enumerate(self.lines):
                    if pattern in line and not re.match(r"\s*(#|(id|source|note)\s*=)", line):
                        return self.first_line + offset
        return self.first_line or None


_SHAPES = {
    "for_all": 'write for_all = { a = "positive" }',
    "expect": 'write expect = "holds" or expect = "refuted"',
    **{key: f'write {key} = ["...", "..."]' for key in ("let", "assume", "model", "observed")},
}


def read_file(path: Path) -> tuple[str, list[ClaimTable]]:
    """A claim file's title and claims."""
    with path.open("rb") as file:
        content = file.read(MAX_FILE_BYTES + 1)
    if len(content) > MAX_FILE_BYTES:
        raise InputError(f"{path} is past the limit of {MAX_FILE_BYTES:,} bytes")
    try:
        text = content.decode("utf-8-sig")
        document = tomllib.loads(text, parse_float=lambda typed: typed.replace("_", ""))
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text; save it as UTF-8") from None
    except RecursionError:
        raise InputError(f"{path} is nested too deeply") from None
    except ValueError as error:
        raise InputError(f"{path} is not valid TOML: {error}") from None
    if document.get("format", FORMAT) != FORMAT:
        raise InputError(f"{path} has format {document['format']}, but this conjcheck reads format {FORMAT}")
    for key in document:
        if key not in ("format", "title", "claim"):
            raise InputError(
                f"{path}: {unknown('key', key, ['claim', 'title', 'format'])}; a claim starts with [[claim]]"
            )
    tables = document.get("claim")
    if not tables or not isinstance(tables, list) or not all(isinstance(table, dict) for table in tables):
        raise InputError(f"{path} has no claims: each starts with a line [[claim]], in double brackets")
    lines = text.split("\n")
    starts = [k for k, line in enumerate(lines) if re.match(r"\s*\[\[\s*claim\s*\]\]", line)]
    found = entries(tables)
    if len(starts) == len(found):
        blocks = zip(found, starts, [*starts[1:], len(lines)], strict=True)
        found = [entry._replace(lines=tuple(lines[start:end]), first_line=start + 1) for entry, start, end in blocks]
    return str(document.get("title", path.name)), found


def entries(claims: Sequence[Claim | Mapping[str, Any]]) -> list[ClaimTable]:
    """A claim with no id is named by its position."""
    if not 0 < len(claims) <= MAX_CLAIMS:
        raise InputError(f"an audit takes from 1 to {MAX_CLAIMS:,} claims, not {len(claims):,}")
    found: dict[str, ClaimTable] = {}
    for position, claim in enumerate(claims, 1):
        if not isinstance(claim, Claim | Mapping):
            raise InputError(f"a claim is a Claim or a mapping of its fields, not {type(claim).__name__}")
        table = msgspec.structs.asdict(claim) if isinstance(claim, Claim) else dict(claim)
        name = str(table.get("id") or f"claim-{position}")
        if name in found:
            raise InputError(f"two claims have the id {name!r}")
        found[name] = ClaimTable(name, table)
    return list(found.values())


def is_latex(formula: str) -> bool:
    return bool(re.search(r"\\[A-Za-z]|[_^]\{|^\s*\$", formula))


def from_command(arguments: Sequence[str], declarations: Sequence[str], **fields: Any) -> list[Any]:
    """Paths, or one claim. An argument is a formula if it holds a relation and names no file."""
    fields = {key: value for key, value in fields.items() if value}
    argument = arguments[0]
    is_file = argument.lower().endswith((".toml", *DOCUMENT_SUFFIXES)) or os.path.exists(argument)  # noqa: PTH110
    has_sign = re.search(r"\\(sim|propto|[lg]eq?|approx|neq?)\b", argument)
    if len(arguments) > 1 or is_file or not (has_sign or re.search("[=<>≠≤≥≈∝]|propto", argument)):
        if declarations or fields:
            raise InputError("--for-all, --let, --assume, --model and --expect go with a formula, not with a file")
        return [Path(one) for one in arguments]
    for_all = {}
    for declaration in declarations:
        symbols, sign, kind = declaration.partition("=")
        if not sign:
            raise InputError(f"--for-all takes a symbol and its set, as a=positive or a,b=real; got {declaration!r}")
        for_all[symbols] = kind.strip()
    return [{"id": "claim", "holds": argument, "for_all": for_all, **fields}]
