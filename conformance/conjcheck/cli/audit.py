from pathlib import Path
from typing import Annotated

import typer


def command(
    claims: Annotated[
        list[str],
        typer.Argument(
            help="Documents (.tex, .md, .qmd, .rst, .ipynb), folders of them, TOML files of claims, or one formula."
        ),
    ],
    out: Annotated[Path | None, typer.Option(help="Write results.json and the reports to this folder.")] = None,
    only: Annotated[list[str] | None, typer.Option(help="Judge the claims whose id matches this pattern.")] = None,
    notation: Annotated[
        Path | None, typer.Option(help="With documents: their notation, if not notation.conjcheck in their folder.")
    ] = None,
    for_all: Annotated[
        list[str] | None, typer.Option(help="With a formula: a symbol and its set, as a=positive.")
    ] = None,
    let: Annotated[list[str] | None, typer.Option(help="With a formula: a definition, as 'k = a + n'.")] = None,
    assume: Annotated[list[str] | None, typer.Option(help="With a formula: a condition, as 'a > 2'.")] = None,
    model: Annotated[list[str] | None, typer.Option(help="With a formula: a line of the model.")] = None,
    expect: Annotated[str | None, typer.Option(help="With a formula: holds (the default) or refuted.")] = None,
    digits: Annotated[int, typer.Option(help="The digits to which equal sides must agree, from 30 to 100.")] = 30,
    seed: Annotated[int, typer.Option(help="Another seed gives other points.")] = 0,
    repair: Annotated[bool, typer.Option(help="Look for where a refuted claim holds, and for a repair.")] = True,
    jobs: Annotated[int, typer.Option(help="Worker processes.")] = 1,
) -> None:
    """Say which formulas of a document or a claim file are false."""
    from conjcheck.audit.claims import from_command
    from conjcheck.audit.run import audit_claims
    from conjcheck.cli.progress import progress_bar
    from conjcheck.report import print_summary, write_reports

    wanted = from_command(claims, for_all or [], let=let, assume=assume, model=model, expect=expect)
    with progress_bar("claims and documents") as progress:
        results = audit_claims(
            wanted,
            only=only or (),
            notation=notation,
            digits=digits,
            seed=seed,
            repair=repair,
            jobs=jobs,
            progress=progress,
        )
    try:
        if out:
            results.write(out / "results.json")
            write_reports(results, out)
    finally:  # a folder that cannot be written must not lose the audit
        print_summary(results, limit=None)
    raise typer.Exit(results.status)
