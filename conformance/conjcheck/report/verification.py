"""The reference's check of itself, as frames and tables."""

from dataclasses import asdict

import pandas as pd

from conjcheck import __version__
from conjcheck.plurals import counted
from conjref.verify import Verification
from conjref.verify.comparison import STANDARD_ERRORS

_UNCONVERGED_HINT = (
    "Where a route does not converge for your own family: return the density's kinks and jumps from `breaks()`, "
    "and set `single_peak = False` if it has several peaks. "
    "If only the tiny or huge points fail, narrow `verified_octaves`."
)


def by_check(verification: Verification) -> pd.DataFrame:
    """One row for each identity, route and point."""
    frame = pd.DataFrame(map(asdict, verification.checks)).drop(columns=["covers", "inputs"])
    return frame.astype({"digits": float, "standard_error": float})


def summary(verification: Verification, by: list[str]) -> pd.DataFrame:
    """The fewest digits of agreement in each group, and for Monte Carlo the median relative standard error."""
    checks = by_check(verification)
    checks["failed"] = checks["outcome"] != "agrees"
    if "route" not in by:  # Monte Carlo's three digits would hide the others' forty
        checks["digits"] = checks["digits"].where(checks["required"] > 0)
    columns = {"checks": ("outcome", "size"), "failed": ("failed", "sum"), "fewest digits": ("digits", "min")}
    return checks.groupby(by).agg(**columns, **{"standard error": ("standard_error", "median")}).reset_index()


def verification_markdown(verification: Verification, *, by_subject: bool = False) -> str:
    """Aligned, so that it reads as well on a terminal."""
    v = verification
    subjects = len({check.subject for check in v.checks})
    problems = [f"- {check.problem()}" for check in (*v.disagreements, *v.unconverged, *v.uncovered)]
    parts = [
        _table(summary(v, ["identity", "route"])),
        _table(summary(v, ["subject"]).drop(columns="standard error")) if by_subject else "",
        f"Monte Carlo must come within {STANDARD_ERRORS} standard errors. The median relative one is shown. "
        "A row with no digits is a check that says yes or no.",
        "\n".join(problems),
        _UNCONVERGED_HINT if v.unconverged else "",
        f"{'PASSED' if v.passed else 'FAILED'}: {len(v.checks) - len(v.uncovered):,} checks "
        f"of {counted(subjects, 'subject')}, "
        f"{len(v.disagreements)} disagreeing, {len(v.unconverged)} not converged "
        f"and {len(v.uncovered)} not covered "
        f"(conjcheck {__version__}, {v.arithmetic}, {v.digits} digits, seed {v.seed}).",
    ]
    return "\n\n".join(filter(None, parts)) + "\n"


def _table(frame: pd.DataFrame) -> str:
    formats = {"fewest digits": "{:.1f}", "standard error": "{:.0e}"}
    names = list(map(str, frame))
    cells = [[name, *("" if pd.isna(x) else formats.get(name, "{}").format(x) for x in frame[name])] for name in names]
    columns = [[cell.ljust(max(map(len, column))) for cell in column] for column in cells]
    head, *rows = zip(*columns, strict=True)
    return "\n".join(f"| {' | '.join(row)} |" for row in (head, ["-" * len(name) for name in head], *rows))
