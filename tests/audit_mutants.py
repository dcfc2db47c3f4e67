"""Every single edit of the standard pairs' claims must be refuted, unless it leaves the formula's value as it was.

    python -m tests.audit_mutants [--jobs N] [GLOB]

Whether an edit is equivalent is decided without any density or model: the edited right side is compared with the
original one.
"""

import argparse
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from fnmatch import fnmatchcase
from pathlib import Path

from conjcheck.audit.claims import read_file
from conjcheck.audit.evaluation.reading import read
from conjcheck.audit.repair.edits import edits
from conjcheck.audit.search.decide import decide
from conjcheck.audit.search.outcomes import judging
from conjcheck.audit.search.points import variations
from conjcheck.audit.search.problem import Problem
from conjcheck.audit.syntax import Malformed, Node
from conjref.tasks import run_tasks

CLAIMS = Path(__file__).parent.parent / "reports" / "audits" / "pairs.toml"
DIGITS = 30


def finding(reading, **options):
    with judging(0, DIGITS) as context:
        return decide(Problem(reading, variations), context, **options)


def equivalent(reading, edit):
    def renamed(node):
        word = f"edited {node.text}" if node.op == "name" and node.text in reading.definitions else node.text
        return replace(node, text=word, args=tuple(map(renamed, node.args)))

    edited = {f"edited {word}": one._replace(body=renamed(one.body)) for word, one in edit.reading.definitions.items()}
    sides = Node("==", (reading.holds.args[1], renamed(edit.reading.holds.args[1])))
    with suppress(Malformed):  # the shape has changed
        return finding(replace(reading, holds=sides, definitions=reading.definitions | edited), brief=True).holds
    return False


def fate(reading, edit):
    try:
        if equivalent(reading, edit):
            return "equivalent"
        return "refuted" if finding(edit.reading).failure else "survived"
    except Malformed:
        return "ill-formed"


def fates(entry, every=1):
    """The fate of each mutant of a claim, or of every so many, by its description."""
    reading = read(entry.claim())
    mutants = [edit for edit in edits(reading) if edit.formula.op != "∝"]
    return [(edit.description, fate(reading, edit)) for edit in mutants[::every]]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("glob", nargs="?", default="*")
    parser.add_argument("--jobs", type=int, default=1)
    options = parser.parse_args()
    entries = [entry for entry in read_file(CLAIMS)[1] if fnmatchcase(entry.id, options.glob)]
    total = Counter()
    for entry, found in zip(entries, run_tasks(fates, entries, jobs=options.jobs), strict=True):
        total.update(counts := Counter(outcome for _, outcome in found))
        print(entry.id, dict(counts))
        for description in (description for description, outcome in found if outcome == "survived"):
            print("  SURVIVED", description)
    print(f"{total.total():,} mutants of {len(entries)} claims:", dict(total))
    return int(not total or total["survived"] > 0)


if __name__ == "__main__":
    raise SystemExit(main())
