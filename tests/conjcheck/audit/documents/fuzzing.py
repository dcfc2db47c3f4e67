"""Damaged documents must give verdicts or a clear refusal: python -m tests.conjcheck.audit.documents.fuzzing N SEED"""

import json
import random
import re
import sys
import tempfile
import time
import traceback
from pathlib import Path

import conjcheck
from conjref.errors import InputError
from tests.conjcheck.audit.documents import test_no_false_alarms, test_notation

TEXTS = [
    *(test_notation.version(text, False) for text in test_notation.TEXTS.values()),
    *test_no_false_alarms.TEXTS.values(),
]
SIGNS = r"{ } ( ) [ ] $ $$ | \| ^ _ & \\ = , ; : ! ' - 0 9^{9^9} \left( \right| \frac \sqrt \sum \int \prod dx < % #1"
COMMANDS = r"\sim \propto \in \ldots \infty \mid \bar \text{ \mathrm{E} \langle \rangle \choose \log \lim_"
PIECES = [
    *SIGNS.split(),
    *COMMANDS.split(),
    *(r"\begin{cases}", r"\end{align}", r"\begin{matrix}", r"\label{", r"\input{", "\n\n", "\x00", "⟦1⟧", "²", "<!--"),
    *(r"\def\a{\a\a}\a", r"\newcommand{\b}[1]{\b{#1#1}}\b x", r"\newcommand{", r"\let\frac\frac", "{" * 500, "(" * 60),
]


def damaged(source):
    tokens = re.findall(r"\\[A-Za-z]+|.", " ".join(source.sample(TEXTS, source.randint(1, 2))), re.DOTALL)
    for _ in range(source.randint(1, 4)):
        start = source.randrange(len(tokens) + 1)
        copied = source.randrange(len(tokens) + 1)
        new = source.choice([[], [source.choice(PIECES)], [source.choice(PIECES)], tokens[copied : copied + 6]])
        tokens[start : start + source.randint(0, 3)] = new
    text, suffix = "".join(tokens), source.choice([".md", ".md", ".tex", ".tex", ".rst", ".ipynb"])
    if suffix == ".rst":
        text = re.sub(r"\$+([^$]+)\$+", r" :math:`\1` ", text)
    return json.dumps({"cells": [{"cell_type": "markdown", "source": text}]}) if suffix == ".ipynb" else text, suffix


def trial(seed, count, folder, times=None):
    """The documents that gave a traceback."""
    source, crashes = random.Random(seed), []
    for _ in range(count):
        text, suffix = damaged(source)
        (path := Path(folder, f"fuzzed{suffix}")).write_text(text, "utf-8")
        start = time.process_time()
        try:
            conjcheck.audit_claims(path, repair=False)
        except InputError:
            pass
        except Exception:
            crashes.append((text, traceback.format_exc(-3)))
        if times is not None:
            times.append(time.process_time() - start)
    return crashes


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        seconds = []
        found = trial(int(sys.argv[2]), int(sys.argv[1]), scratch, seconds)
    for document, error in found:
        print(document, error, sep="\n")
    print(f"{len(seconds)} documents, {len(found)} tracebacks; the slowest took {max(seconds):.1f} CPU seconds")
    sys.exit(bool(found))
