import json
from typing import Annotated, Any

import typer

_HEADINGS = {
    "pairs": "pairs, with their known quantities",
    "families": "families, with their parameters",
    "structured": "structured models, with their known quantities",
}


def command(
    glob: Annotated[str | None, typer.Argument(help="Show the operations that match, with their inputs.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the ids as JSON.")] = False,
    plugin: Annotated[list[str] | None, typer.Option(help="A file or module that defines pairs or families.")] = None,
) -> None:
    """List the pairs, families, structured models and operations."""
    from conjcheck.plugins import load_plugins
    from conjref import catalogue
    from conjref.operations import matching, operations

    load_plugins(plugin or [])
    every = operations()
    chosen = matching([glob or "*"], every)
    subjects = {every[name].subject for name in chosen}
    groups: dict[str, dict[str, Any]] = {
        "pairs": {name: pair for name, pair in catalogue.pairs().items() if pair in subjects},
        "families": {name: family for name, family in catalogue.families().items() if family in subjects},
        "structured": {name: model for name, model in catalogue.structured().items() if model in subjects},
    }
    if as_json:
        print(json.dumps({**{title: list(group) for title, group in groups.items()}, "operations": chosen}))
    elif glob:
        width = max(map(len, chosen))
        for name in chosen:
            optional = (f"[{extra}]" for extra in every[name].optional_inputs)
            print(f"{name:{width}}  {', '.join([*every[name].inputs, *optional])}")
    else:
        for title, group in groups.items():
            print(f"{len(group)} {_HEADINGS[title]}")
            for name, subject in group.items():
                names = ", ".join("|".join(p.names) for p in subject.parameters.values())
                print(f"  {name:56}  {names}".rstrip())
        print(f"{len(chosen):,} operations; `conjcheck list GLOB` shows them")
