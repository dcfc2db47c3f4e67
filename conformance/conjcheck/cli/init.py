from typing import Annotated

import typer


def command(language: Annotated[str, typer.Option(help="The language: python, node or r.")] = "python") -> None:
    """Write a starter adapter in the current folder."""
    from conjcheck.harness.adapter.starters import STARTERS, write_starter

    print(f"wrote {write_starter(language)}; check it with\n  {STARTERS[language.lower()][1]}")
