import os
from pathlib import Path
from typing import Annotated

import typer

from conjcheck.cli.progress import progress_bar
from conjcheck.files import write_atomically
from conjcheck.status import exit_status


def command(
    globs: Annotated[list[str] | None, typer.Argument(help="Pairs, families or operations; all by default.")] = None,
    arithmetic: Annotated[str, typer.Option(help="The library that computes: arb or mpmath.")] = "arb",
    digits: Annotated[int, typer.Option(help="Digits of agreement; five fewer above two dimensions.")] = 40,
    seed: Annotated[int, typer.Option(help="Another seed verifies at other points.")] = 0,
    jobs: Annotated[int | None, typer.Option(help="Worker processes. [default: one for each core]")] = None,
    plugin: Annotated[list[str] | None, typer.Option(help="A file or module that defines pairs or families.")] = None,
    out: Annotated[Path | None, typer.Option(help="Write verification.md and verification.csv here.")] = None,
) -> None:
    """Confirm the reference's closed forms from the densities alone."""
    from conjcheck.plugins import load_plugins
    from conjcheck.report.verification import by_check, verification_markdown
    from conjref.verify import verify

    load_plugins(plugin or [])
    if jobs is None:  # workers take a second to start, which a few subjects do not repay
        jobs = 1 if globs and not any("*" in glob for glob in globs) else os.cpu_count() or 1
    with progress_bar("verifying") as progress:
        result = verify(*globs or [], arithmetic=arithmetic, digits=digits, seed=seed, jobs=jobs, progress=progress)
    print(verification_markdown(result), end="")
    if out:
        write_atomically(out / "verification.md", verification_markdown(result, by_subject=True))
        write_atomically(out / "verification.csv", by_check(result).to_csv(index=False, lineterminator="\n"))
    raise typer.Exit(exit_status(not_conforming=bool(result.disagreements), not_certified=not result.passed))
