import math

import msgspec
import pytest

from conjcheck.harness.results import OperationResult, Row
from conjcheck.report import by_case, by_operation, changes, scoreboard, write_reports
from tests.conjcheck.harness import support
from tests.conjcheck.report.samples import operation, run

CDF = "exponential.cdf"


def careful(params, x):
    return -math.expm1(-params.rate * max(x, 0))


def off_by(error, where=lambda params: True):
    return lambda params, x: careful(params, x) * (1 - error * where(params))


def measured(function, sweep=0, seed=0, **options):
    return support.run(support.adapter_of({CDF: function}, **options), sweep=sweep, seed=seed)


def test_declining_never_improves_a_share():
    def shy(params, x):
        if params.rate > 1e3:
            raise NotImplementedError
        return careful(params, x)

    board = scoreboard([measured(off_by(0.5, lambda params: params.rate > 1e3), 64), measured(shy, 64)])
    assert board.share_right["trial (2)"] <= board.share_right["trial"] < 1


def test_a_clean_library_outranks_a_wider_one_with_a_fault(tmp_path):
    wide = run({"a.x": operation("wrong"), "a.y": operation(*["pass"] * 20_000)}, "wide")
    runs = [wide, run({"a.y": operation("pass")}, "narrow"), run({"a.y": operation("unsupported")}, "idle")]
    board = scoreboard(runs)
    assert board["rank"].to_dict() == {"narrow 1.2": 1, "wide 1.2": 2, "idle 1.2": 3}
    assert board.loc["wide 1.2", ["operations", "wrong", "pass"]].tolist() == [2, 1, 1]
    write_reports(runs, tmp_path)
    assert "| 2 | `wide 1.2` | 99.99% | 20,001 | 2 |" in (tmp_path / "report.md").read_text("utf-8")


@pytest.mark.parametrize(
    ("function", "options", "change", "reason"),
    [
        (careful, {}, "fix", ""),
        (off_by(1e-5), {"tolerance": 1e-3}, "regression", "tolerance is looser"),
        (off_by(1e-6), {"tolerance": 1e-3}, "lost", "tolerance is looser"),
        (careful, {"accepts": {"params.rate": {"max": 1e305}}}, "lost", "accepts less"),
    ],
)
def test_promising_less_is_no_fix(function, options, change, reason):
    found = changes(measured(off_by(1e-6)), measured(function, **options)).loc[CDF]
    assert found.change == change and reason in found.weakened


def test_being_asked_less_is_no_fix():
    fault = off_by(0.5, lambda params: 200 < params.rate < 900)
    old = measured(fault, sweep=128)
    assert all(row.is_generated for row in old.operations[CDF].failing("fragile"))
    assert changes(old, measured(careful, sweep=128)).change.tolist() == ["fix"]
    for easier in (measured(fault), measured(careful, sweep=128, seed=1)):
        assert changes(old, easier).change.tolist() == ["lost"]


def test_a_search_that_is_left_out_mends_nothing():
    found = operation("pass", verdict="wrong", examples=3)
    found = msgspec.structs.replace(found, cases=(*found.cases, Row("search-stress", "wrong")))
    old, clean = run({CDF: found}), {CDF: operation("pass")}
    assert changes(old, run(clean, examples=0)).weakened.tolist() == ["its search is smaller"]
    assert changes(old, run(clean)).change.tolist() == ["fix"]


def test_results_of_the_first_release_get_ranges_from_their_inputs():
    def failing(case, rate, x):
        fields = {"verdict": "inaccurate", "inputs": {"params": {"rate": rate}, "x": x}, "got": "nan"}
        return {"case": case, **fields}

    failures = [failing("stress-001", 200, 200), failing("stress-002", 1e9, 1e9), failing("boundary-003", 2, -1)]
    rows = [["benign-001", "pass"], *([failure["case"], "inaccurate"] for failure in failures)]
    stored = {"verdict": "inaccurate", "gate": "fails", "checked": 4, "benign": 1, "failures": failures, "cases": rows}
    old = run({"poisson.pdf": msgspec.convert(stored, OperationResult)})
    assert by_case(old).range.tolist() == ["", "everyday", "extreme", "edge"]
    assert by_operation(old).loc["poisson.pdf", ["everyday", "everyday_right"]].tolist() == [2, 1]


def test_changes_between_versions(tmp_path):
    history = {
        "a.same": (["pass"], ["pass"], None),
        "a.broken": (["pass"], ["wrong"], "regression"),
        "a.spread": (["inaccurate", "pass"], ["inaccurate", "inaccurate"], "regression"),
        "a.mended": (["wrong"], ["pass"], "fix"),
        "a.eased": (["wrong", "wrong"], ["wrong", "pass"], "fix"),
        "a.dodged": (["pass", "inaccurate"], ["pass", "unsupported"], "lost"),
        "a.refused": (["wrong"], ["unsupported"], "lost"),
        "a.dropped": (["pass"], [], "lost"),
        "a.added": ([], ["pass"], "new"),
    }
    old, new = (run({name: operation(*h[i]) for name, h in history.items() if h[i]}, version=f"{i}.0") for i in (0, 1))
    assert changes(old, new).change.to_dict() == {name: h[2] for name, h in history.items() if h[2]}
    write_reports([old, new], tmp_path)
    for name in ("report.md", "report.html"):
        assert "2 regressions, 2 fixes, 3 operations with coverage lost" in (tmp_path / name).read_text("utf-8")


def test_two_runs_of_one_version_stay_apart():
    runs = [run({"a.x": operation(verdict)}) for verdict in ("pass", "wrong")]
    assert list(scoreboard(runs).index) == ["mylib 1.2", "mylib 1.2 (2)"]


def test_the_scoreboard_page_has_a_column_for_each_library_with_that_subject(tmp_path):
    one = run({"beta.mean": operation("wrong"), "gamma.cdf": operation("pass", "unsupported")}, "one")
    write_reports([one, run({"beta.mode": operation("pass", "pass", tolerance=0.01)}, "two")], tmp_path)
    page = (tmp_path / "scoreboard.md").read_text("utf-8")
    assert page.startswith("# Wrong answers in 1 of 2 libraries")
    assert (
        "| `two 1.2` | `one 1.2` |\n| --- | --- | --- |\n| `mean` |  | **wrong** |\n| `mode` | pass at 0.01 |  |"
        in page
    )
    assert "| operation | `one 1.2` |\n| --- | --- |\n| `cdf` | pass 1/2 |" in page
