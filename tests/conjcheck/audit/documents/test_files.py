"""The formats, the command, and the other ways in."""

import json
import subprocess
import sys

import pytest

import conjcheck
from conjref.errors import InputError
from tests.conjcheck.audit.documents import fuzzing
from tests.conjcheck.audit.documents.helpers import audited, verdicts

MODEL = r"X \sim \mathrm{Bern}(p)"
FALSE = r"\mathrm{Var}(X) = p (1 + p)"
NOTEBOOK = [("markdown", f"Let ${MODEL}$."), ("code", "x = '$$1 = 2$$'\ny = 0"), ("markdown", f"Then\n$${FALSE}$$")]
FORMATS = {  # each with the id and the line of its one false step
    "a.tex": (
        f"% $1 = 2$\nLet ${MODEL}$. \\verb|$1=2$|\n\\begin{{equation}}\\label{{v}}\n{FALSE}\\end{{equation}}",
        "v",
        4,
    ),
    "a.md": (f"It costs $5 or `$1=2$`. Let ${MODEL}$.\n\n```\n$$1 = 2$$\n```\n\n```math\n{FALSE}\n```\n", "7", 8),
    "b.md": (f"Let \\({MODEL}\\).\n\n\\[ {FALSE} \\]", "3", 3),
    "a.qmd": (f"---\ntitle: $1 = 2$\n---\nLet ${MODEL}$.\n\n$$\n{FALSE}\n$$ {{#eq-v}}\n", "eq-v", 7),
    "a.rst": (f"Let :math:`{MODEL}`.\n\n.. note::\n\n   .. math::\n      :label: v\n\n      {FALSE}\n", "v", 8),
    "a.ipynb": (json.dumps({"cells": [{"cell_type": kind, "source": text} for kind, text in NOTEBOOK]}), "5", 5),
}


def command(*arguments, cwd):
    return subprocess.run(
        [sys.executable, "-m", "conjcheck", "audit", *arguments], cwd=cwd, capture_output=True, text=True
    )


@pytest.mark.parametrize("name", FORMATS)
def test_mathematics_is_found_and_code_is_not(name, tmp_path):
    text, label, line = FORMATS[name]
    ((key, claim),) = audited(tmp_path, text, name).claims.items()
    assert (key, claim.verdict, claim.location.line) == (f"{name}:{label}", "refuted", line)


def test_macros_and_included_files(tmp_path):
    (tmp_path / "book").mkdir()
    (tmp_path / "secret.tex").write_text("$$1 = 2$$")
    (tmp_path / "book/link.tex").symlink_to(tmp_path / "secret.tex")
    (tmp_path / "book/own.sty").write_text(
        r"\DeclareMathOperator{\V}{Var}\def\be{\begin{equation}}\def\ee{\end{equation}}"
    )
    (tmp_path / "book/part.tex").write_text(
        "\\input{main}\n\\be \\V(X) = \\E{X} - \\E[2]{X} \\ee\n\\be \\E{X} = 2p \\ee"
    )
    main = r"\usepackage{own}\newcommand{\E}[2][1]{\mathbb{E}[#2]^{#1}} Let $" + MODEL + r"$. \input{part}"
    (tmp_path / "book/main.tex").write_text(main + r"\input{../secret}\input{link}")
    results = conjcheck.audit_claims(tmp_path / "book", repair=False)
    assert {name: claim.verdict for name, claim in results.claims.items()} == {
        "part.tex:2": "holds",
        "part.tex:3": "refuted",
    }
    assert len(results.notes) == 2 and results.documents == 1


@pytest.mark.parametrize("macro", [r"\def\a{\a}", r"\def\a{\a\a}", r"\newcommand{\b}[1]{\b{#1#1}}\def\a{\b{x}}"])
def test_a_macro_that_never_stops_skips_its_step(macro, tmp_path):
    results = audited(tmp_path, macro + r"$$\a = 1 + 1$$ $$2 + 2 = 4$$", "a.tex")
    assert verdicts(results) == ["skipped", "holds"] and "never stops" in results.claims["a.tex:1/1"].reason


def test_a_notation_file_serves_a_folder(tmp_path):
    for name in ("a.md", "b.md"):
        (tmp_path / name).write_text(r"Let $X \sim \mathrm{Gam}(a, b)$. Then $\mathrm{Avg}(X) = ab$.")
    (tmp_path / "notation.conjcheck").write_text("% ours\n\\mathrm{Avg}(X) := E[X]\n[b.*]\ngamma: rate\n")
    assert verdicts(conjcheck.audit_claims(tmp_path, repair=False)) == ["holds", "refuted"]
    (tmp_path / "notation.conjcheck").write_text("gamma: speed\n")
    with pytest.raises(InputError, match=r"notation.conjcheck:1: .* rate, scale"):
        conjcheck.audit_claims(tmp_path)


def test_the_command_reports_in_place(tmp_path):
    (tmp_path / "a.tex").write_text(
        f"Let ${MODEL}$.\n\\[ {FALSE} \\]\n\\[ \\sum_{{k=1}}^3 k = 6 \\] \\[ g(x) = h(1) \\]"
    )
    done = command("a.tex", "--out", "out", cwd=tmp_path)
    assert done.returncode == 1 and "1 step refuted, 1 holding and 1 skipped" in done.stdout
    assert "a.tex:2" in done.stdout and r"\mathrm{Var}(X) = p \, \left( 1 - p \right)" in done.stdout
    assert json.loads((tmp_path / "out/results.json").read_text())["claims"]["a.tex:3/2"]["verdict"] == "skipped"
    assert "<munderover>" in (tmp_path / "out/report.html").read_text()


def test_statuses_and_refusals(tmp_path):
    assert audited(tmp_path, "$$1 + 1 = 2$$ $$a = b$$").status == 0
    assert audited(tmp_path, "No mathematics.").status == 2
    with pytest.raises(InputError, match="not a Jupyter notebook"):
        audited(tmp_path, "[]", "a.ipynb")
    with pytest.raises(InputError, match="past the limit"):
        audited(tmp_path, "x" * 2_000_001)


def test_claims_test_takes_documents(tmp_path):
    test = conjcheck.claims_test
    (tmp_path / "a.md").write_text("$$1 + 1 = 2$$\n\n$$1 + 1 = 3$$\n\n$$a = b$$")
    (tmp_path / "b.md").write_text("$$a = b$$")
    test(tmp_path / "a.md")("a.md:1")
    with pytest.raises(pytest.fail.Exception, match="REFUTED"):
        test(tmp_path / "a.md")("a.md:3")
    with pytest.raises(pytest.skip.Exception):
        test(tmp_path / "a.md")("a.md:5")
    with pytest.raises(pytest.fail.Exception, match="no step"):
        test(tmp_path / "b.md")("some step is judged")


def test_a_claim_may_be_in_latex():
    check = conjcheck.check_claim
    assert check(r"\frac{a}{b} + 1 = \frac{a + b}{b}", for_all={"a, b": "positive"}).verdict == "holds"
    assert check(r"\sqrt{x^2} = x", for_all={"x": "real"}, repair=False).verdict == "refuted"
    assert check(r"\ln|A^{-1}| = -\ln|A|", for_all={"A": "positive_definite(d)"}).verdict == "holds"
    assert check(r"\Gamma(k) = a \Gamma(a)", for_all={"a": "positive"}, let=["k = a + 1"]).verdict == "holds"
    assert check(r"\mathrm{E}[X] = p", model=[MODEL]).verdict == "holds"
    scaled = {"model": ["X ~ Gamma(shape=a, scale=b)"], "for_all": {"a, b": "positive"}}
    assert check(r"\mathrm{E}[X] = a b", **scaled).verdict == "holds"
    assert check(r"\mathrm{E}[X] = \frac{a}{b}", repair=False, **scaled).verdict == "refuted"
    assert check(r"\frac{a}{ = 1").verdict == "ill-formed"


def test_a_sample_of_fuzzed_documents(tmp_path):
    assert fuzzing.trial(seed=0, count=40, folder=tmp_path) == []
