from pathlib import Path
from typing import Annotated

import typer

from conjcheck.status import Status, exit_status


def command(
    results: Annotated[
        list[Path], typer.Argument(help="results.json files, or their folders. Give an older version before a newer.")
    ],
    out: Annotated[Path, typer.Option(help="The folder for report.html and the other forms.")] = Path(
        "conjcheck-report"
    ),
    everything: Annotated[bool, typer.Option("--all", help="Print every finding in full.")] = False,
    check: Annotated[
        bool, typer.Option("--check", help="Exit with the status that the results themselves have.")
    ] = False,
) -> None:
    """Report on one run or audit, or on many runs side by side. Shards are joined."""
    from conjcheck.report import print_summary, write_reports
    from conjcheck.report.data.loading import gather
    from conjcheck.report.wording.digest import DETAILED

    found = gather(results)
    written = write_reports(found, out)
    print_summary(found, limit=None if everything else DETAILED)
    print(f"Wrote {written[0]}, and beside it {', '.join(path.name for path in written[1:])}")
    if check:
        statuses = {each.status for each in (found if isinstance(found, list) else [found])}
        raise typer.Exit(
            exit_status(
                bad_usage=Status.BAD_USAGE in statuses,
                not_conforming=Status.NOT_CONFORMING in statuses,
                not_certified=Status.NOT_CERTIFIED in statuses,
            )
        )
