"""NAME=VALUE arguments, such as `prior.shape=2 data=[3,4,1]` and `data=@file.csv`."""

import json
import re
from collections.abc import Collection, Iterable, Sequence
from itertools import accumulate
from typing import Any

from conjref.errors import InputError
from conjref.model.parameters import naming

MAX_NESTING = 8

_TRUTHS = {"true": "1", "false": "0"}
_WORD = re.compile(r'"(?:[^"\\]|\\.)*+"?|[^\[\]{},:"\s]+')


def parse_inputs(arguments: Iterable[str], *, columns: Sequence[str] = (), **file_options: Any) -> dict[str, Any]:
    """The inputs of an operation. Numbers stay the text that was typed, so that none is rounded.

    `columns` choose from the files: `count` for data, `weights=w` for another input. The other options are those of
    `read_csv`, and apply to every file.
    """
    inputs: dict[str, Any] = {}
    chosen = _columns_by_input(columns)
    used: set[str] = set()
    for argument in arguments:
        name, equals, text = (part.strip() for part in argument.partition("="))
        if not equals or not re.fullmatch(r"\w+(\.\w+)?", name):
            raise InputError(
                f"expected NAME=VALUE, such as prior.shape=2 or data=[3,4,1], got {argument[:60]!r}; "
                "put quotes round a value that has spaces"
            )
        with naming(name):
            if text.startswith("@"):
                from conjcheck.inputs.tables import read_csv

                value = read_csv(text[1:], chosen.get(source := _chooser_of(name, chosen), ()), **file_options)
                used.add(source)
            else:
                value = _value(text)
        _place(inputs, name, value)
    for name in sorted(chosen.keys() - used):
        raise InputError(f"--column chooses from a file, and there is no {name}=@FILE")
    return inputs


def _chooser_of(name: str, chosen: Collection[str]) -> str:
    """The columns chosen for `data` serve an arm's `A.data` too, unless that has its own."""
    return name if name in chosen else name.rpartition(".")[2]


def _columns_by_input(columns: Sequence[str]) -> dict[str, list[str]]:
    chosen: dict[str, list[str]] = {}
    for column in columns:
        match = re.fullmatch(r"([a-z_.]+|\w+\.[a-z_]+)=(.*)", column)
        name, column = match.groups() if match else ("data", column)
        chosen.setdefault(name, []).append(column)
    return chosen


def _place(inputs: dict[str, Any], name: str, value: Any) -> None:
    group, _, last = name.rpartition(".")
    within = inputs.setdefault(group, {}) if group else inputs
    if not isinstance(within, dict) or last in within:
        raise InputError(f"{name if isinstance(within, dict) else group} is given twice")
    within[last] = value


def _value(text: str) -> Any:
    """JSON, in which a bare word such as .5, 1/3 or jeffreys counts as a string."""
    if not text:
        raise InputError("the value after = is missing")
    if text[0] not in '[{"':
        return text
    if max(accumulate((c in "[{") - (c in "]}") for c in text)) > MAX_NESTING:
        raise InputError(f"lists are nested past the limit of {MAX_NESTING} levels")
    try:
        return json.loads(_WORD.sub(_quoted, text), object_pairs_hook=_mapping)
    except json.JSONDecodeError:
        raise InputError(
            f"{text[:60]!r} is not a list such as [1,2.5] or [[2,1],[1,3]]; put quotes round a value that has spaces"
        ) from None


def _quoted(word: re.Match[str]) -> str:
    if re.match(r"0\d", word[0]):
        raise InputError(f"{word[0][:60]} has a leading zero; a comma separates entries, never thousands or decimals")
    return word[0] if word[0].startswith('"') else json.dumps(_TRUTHS.get(word[0].lower(), word[0]))


def _mapping(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(mapping := dict(pairs)) < len(pairs):
        raise InputError("a name is given twice")
    return mapping
