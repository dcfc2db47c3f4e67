"""The published scoreboard and findings agree with the results that they are made from."""

import fnmatch
import gzip
import re
import sys

import msgspec
import pytest

from conjref.errors import InputError
from conjref.operations import operations
from reports import catalogue, rebuild
from reports.catalogue import FOLDER, REPORTS, Evidence, Finding, Library
from reports.environments import Environment
from reports.evidence import confirm
from reports.pages import pages
from reports.sections import Entry, Failing, sections
from reports.severity import severity_of


@pytest.fixture(scope="module")
def published():
    return sections()


def test_pages_match_the_results():
    stale = [path.name for path, text in pages().items() if path.read_text(encoding="utf-8") != text]
    assert not stale, "run: python -m reports.rebuild --no-runs --no-snippets"


def test_runs_are_whole_and_at_the_stated_versions(published):
    assert len(published) >= 10
    assert len({section.library.language for section in published.values()}) == 3
    for section in published.values():
        for run in section.runs.values():
            assert (run.library.version, run.library.language) == (section.library.version, section.library.language)
            assert not run.checked_nothing
            assert not run.settings.only
            assert run.operations.keys() <= operations().keys()


def test_each_finding_is_confirmed_and_names_an_operation(published):
    for section in published.values():
        assert len(section.entries) == len(section.library.findings), section.library.name
        for entry in section.entries:
            assert any(fnmatch.filter(operations(), glob) for glob in entry.finding.operations), entry.heading


def test_every_link_leads_to_one_finding(published):
    anchors = [entry.anchor for section in published.values() for entry in section.entries]
    assert len(set(anchors)) == len(anchors)
    text = "".join((REPORTS / name).read_text(encoding="utf-8") for name in ("README.md", "findings.md"))
    assert set(re.findall(r"\((?:findings\.md)?#([\w-]+)\)", text)) == {*anchors, "not-counted"}


def test_the_first_page_shows_ten_gross_defects_on_everyday_inputs(published):
    entries = {entry.anchor: entry for section in published.values() for entry in section.entries}
    table = (REPORTS / "README.md").read_text(encoding="utf-8").split("## The ten most serious")[1].split("\n## ")[0]
    shown = [entries[anchor] for anchor in re.findall(r"findings\.md#([\w-]+)", table)]
    assert len(shown) == 10
    assert all(entry.is_defect and entry.severity.name == "everyday, gross" for entry in shown)


def test_the_readme_gives_the_published_figures(published):
    defects = [entry for section in published.values() for entry in section.entries if entry.is_defect]
    gross = sum(entry.severity.name == "everyday, gross" for entry in defects)
    readme = " ".join((REPORTS.parent / "README.md").read_text(encoding="utf-8").split())
    assert (
        f"{len(published)} libraries" in readme
        and f"{len(defects)} defects." in readme
        and f"{gross} of those" in readme
    )


@pytest.mark.parametrize(
    ("ask", "actual", "expected", "name"),
    [
        ("poisson.pdf params.rate=200 x=200", "NaN", "0.0282", "everyday, gross"),
        ("poisson.pdf params.rate=200 x=200", "0.0282000028", "0.0282", "everyday, slight"),
        ("poisson.pdf params.rate=1e9 x=1000000000", "OverflowError: too large", "1.26e-5", "extreme"),
        ("poisson.pdf params.rate=2 x=-1", "0.1", "0", "edge"),
        ("poisson-gamma.predictive.mean prior.shape=2 prior.rate=4 data=[]", "8", "0.5", "everyday, gross"),
        ("poisson-gamma.posterior.mean prior.shape=2 prior.rate=4 data=[]", "nan", "0.5", "edge"),
    ],
)
def test_a_finding_is_classed_by_its_range_and_its_digits(ask, actual, expected, name):
    finding = msgspec.structs.replace(MEAN, ask=ask)
    assert severity_of(finding, Evidence("", ask, "", actual, expected)).name == name


def test_reports_are_small_and_name_no_machine():
    files = [path for path in REPORTS.rglob("*") if path.is_file() and "__pycache__" not in path.parts]
    assert sum(path.stat().st_size for path in files) < 8 * 10**6
    for path in [*FOLDER.glob("*/*"), *REPORTS.glob("*.md")]:
        text = (gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()).decode()
        assert not re.search(r"(?<![\w.])/(tmp|home|root|work|usr|opt|Users)/|site-packages", text), path.name


MEAN = Finding(
    title="mean",
    operations=["gamma.mean"],
    cause="",
    code="print(2 * 4)",
    ask="gamma.mean params.shape=2 params.rate=4",
    route="",
    check="quad(lambda x: x * 16*x*exp(-4*x), [0, inf])",
)


@pytest.fixture
def here(tmp_path, monkeypatch):
    monkeypatch.setattr(Environment, "python", sys.executable)
    return Environment(Library(name="mylib", version="1", language="python", runs={}), tmp_path)


def test_a_finding_is_confirmed_by_running_it(here):
    evidence = confirm(MEAN, here)
    assert (evidence.actual, evidence.expected) == ("8", "0.5")
    assert confirm(msgspec.structs.replace(MEAN, code="1 / 0"), here).actual.startswith("ZeroDivisionError")


@pytest.mark.parametrize(
    ("change", "message"), [({"code": "print(2 / 4)"}, "shows no defect"), ({"check": "0.5000001"}, "second route")]
)
def test_a_finding_that_does_not_hold_is_refused(here, change, message):
    with pytest.raises(InputError, match=message):
        confirm(msgspec.structs.replace(MEAN, **change), here)


def test_a_cause_shown_on_an_extreme_input_does_not_explain_everyday_failures(here):
    finding = msgspec.structs.replace(MEAN, ask="gamma.mean params.shape=2e15 params.rate=4e15")
    evidence = Evidence("", "", "", "8", "0.5")
    entry = Entry(finding, evidence, {}, severity_of(finding, evidence), here.library)
    assert entry.explains(Failing("inaccurate", is_everyday=False, share=0))
    assert not entry.explains(Failing("inaccurate", is_everyday=True, share=0.1))


def test_trouble_with_one_library_or_finding_loses_no_other(here, tmp_path, monkeypatch, capsys):
    right = msgspec.structs.replace(MEAN, title="right", code="print(2 / 4)")
    good = msgspec.structs.replace(here.library, findings=[right, MEAN])
    broken = msgspec.structs.replace(here.library, runs={"broken": ["no-such-adapter"]})
    monkeypatch.setattr(catalogue, "FOLDER", tmp_path)
    monkeypatch.setattr(Environment, "prepare", lambda self: None)
    monkeypatch.setattr(rebuild, "libraries", lambda: {"broken": broken, "good": good})
    monkeypatch.setattr(rebuild, "pages", lambda: {tmp_path / "page.md": "written"})
    monkeypatch.setattr(rebuild, "sections", dict)
    with pytest.raises(InputError, match="again: broken good"):
        rebuild.rebuild(environments=tmp_path)
    assert [bool(evidence) for _, evidence in catalogue.confirmed("good", good)] == [False, True]
    assert (tmp_path / "page.md").read_text() == "written"
    assert "right: the snippet shows no defect" in capsys.readouterr().out
