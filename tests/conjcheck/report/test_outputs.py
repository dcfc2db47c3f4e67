import csv
import subprocess
import sys
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt
from msgspec.structs import replace

from conjcheck.audit.results import Mistake
from conjcheck.cli import main
from conjcheck.report import print_summary, write_reports
from tests.conjcheck.report import samples
from tests.conjcheck.report.samples import operation, run, typical, typical_audit

MARKED_UP = {
    "run": samples.marked_up_run(),
    "audit": samples.marked_up_audit(),
    "many": [samples.marked_up_run("1"), replace(samples.marked_up_run("2"), operations={}), typical()],
}


def written(results, folder):
    return {path.name: path.read_bytes().decode() for path in write_reports(results, folder)}


@pytest.mark.parametrize("results", [typical(), typical_audit(), [typical(), run({}, "other")]], ids=list(MARKED_UP))
def test_every_output_is_repeatable_and_states_its_versions_seed_and_settings(results, tmp_path):
    outputs = written(results, tmp_path)
    assert outputs == written(results, tmp_path)
    for name, text in outputs.items():
        assert all(fact in text for fact in ("0.7.3", "31415")), name
        assert "fail_on=inaccurate" in text or "digits=30" in text, name


def test_every_output_shows_a_declared_tolerance(tmp_path):
    strict = written(run({"gamma.cdf": operation("pass")}), tmp_path)
    loose = written(run({"gamma.cdf": operation("pass", tolerance=0.025)}), tmp_path)
    assert [name for name in strict if strict[name] == loose[name]] == []


@pytest.mark.parametrize("kind", MARKED_UP)
def test_users_text_stays_text(kind, tmp_path, capsys):
    outputs = written(MARKED_UP[kind], tmp_path)
    print_summary(MARKED_UP[kind])
    outputs["terminal"] = capsys.readouterr().out
    assert "[red]tag[/red] :smile: \\x1b[2J" in outputs["terminal"]
    for name, text in outputs.items():
        assert not set(text) & set("\x1b\x00\x9b\u202e\r"), name
        if name.endswith((".xml", ".svg")):
            assert not {"img", "b", "script"} & {e.tag.rpartition("}")[2] for e in ElementTree.fromstring(text).iter()}
        elif name.endswith(".csv"):
            cells = [cell for row in csv.reader(text.splitlines(keepends=True)) for cell in row]
            assert not any(cell.startswith("=") for cell in cells), name
            assert any(cell.startswith("'=1+1") for cell in cells), name
        elif name.endswith(".md"):
            html = MarkdownIt().enable("table").render(text.replace("(scoreboard.svg)", ""))
            assert not any(made in html for made in ("<img", "<b>", "<a ", ">heading<")), name
            assert html.count("<code") == html.count("</code>") > 0
        elif name.endswith(".html"):
            assert not any(made in text for made in ("<img", "<b>bold", "onclick"))


def test_markdown_fits_a_pull_request(tmp_path):
    claim = replace(typical_audit().claims["upside-down"], note="word " * 200)
    outputs = written(samples.audited({f"claim-{i}": claim for i in range(300)}), tmp_path)
    assert outputs["claims.md"].count("REFUTED") == 300
    text = outputs["report.md"]
    assert 50_000 < len(text.encode()) < 65_536
    assert "does not fit" in text
    assert "seed 31415" in text


def test_junit_counts(tmp_path):
    root = ElementTree.fromstring(written(typical(), tmp_path)["junit.xml"])
    assert root.attrib == {"name": "conjcheck", "tests": "6", "failures": "2", "errors": "0"}  # Jenkins takes no more
    assert root.find("testsuite").get("skipped") == "1"
    assert "expected shape=5  rate=31" in root.find(".//testcase[@name='exponential-gamma.posterior']/failure").text


@pytest.mark.parametrize(
    "results",
    [
        run({}),
        run({"beta.mean": operation("unsupported")}),
        run({"beta.mean": operation("pass")}, lost=("beta.mode",)),
        run({"beta.mean": operation("pass", uncertified=1)}),
        samples.audited({}),
    ],
)
def test_what_did_not_pass_is_never_green(results, tmp_path):
    outputs = written(results, tmp_path)
    root = ElementTree.fromstring(outputs["junit.xml"])
    assert int(root.get("failures")) + int(root.get("errors")) == 1
    assert "passing" not in outputs["badge.svg"]
    assert "Passed" not in outputs["report.md"] + outputs["report.html"]


def test_the_command_joins_shards_and_refuses_a_missing_one(tmp_path, capsys):
    files = [str(tmp_path / f"{i}.json") for i in (1, 2)]
    run({"beta.mean": operation("pass")}, shard=(1, 2)).write(tmp_path / "1.json")
    run({"beta.mode": operation("wrong")}, shard=(2, 2)).write(tmp_path / "2.json")
    out = ["--out", str(tmp_path / "out")]
    assert main(["report", *files, *out]) == 0
    assert "1 of 2 operations did not conform" in (tmp_path / "out" / "report.html").read_text("utf-8")
    assert main(["report", *files, *out, "--check"]) == 1
    assert main(["report", files[0], *out]) == 2
    assert "needs each of its 2 shards" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "No such file"),
        ("<html>", "is not the results"),
        ('{"format": 2}', "format 2"),
        ('{"format": 1}', "missing"),
    ],
)
def test_a_bad_file_gives_one_message(content, cause, tmp_path, capsys):
    if content:
        (tmp_path / "results.json").write_text(content)
    assert main(["report", str(tmp_path), "--out", str(tmp_path / "out")]) == 2
    (message,) = capsys.readouterr().err.splitlines()
    assert cause in message
    assert not (tmp_path / "out").exists()


def test_absurd_values_in_a_file_give_no_traceback(tmp_path):
    deep = 1.0
    for _ in range(600):
        deep = [deep]
    failure = replace(samples.swapped().failures[0], inputs={"x": deep}, expected=deep, got=deep)
    far = replace(typical_audit().claims["typo"], error=Mistake("bad", "a + b", column=10**15, length=10**15))
    for results, status in [
        (run({"beta.mean": operation("wrong", failures=(failure,))}), 0),
        (samples.audited({"far": far}), 0),
        (run({"beta.mean": operation("pass", checked=10**30)}), 2),
    ]:
        results.write(tmp_path / "results.json")
        assert main(["report", str(tmp_path), "--out", str(tmp_path)]) == status


def test_reports_do_not_load_matplotlib(tmp_path):
    typical().write(tmp_path / "results.json")
    code = "import sys, conjcheck; conjcheck.write_reports('.', '.'); sys.exit('matplotlib' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True)
    assert "Correct digits along offset" in (tmp_path / "report.html").read_text("utf-8")
