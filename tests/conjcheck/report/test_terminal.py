import io

from msgspec.structs import replace

from conjcheck.report import print_summary
from conjcheck.report.wording.values import aligned, furthest, shown
from tests.conjcheck.report.samples import operation, run, swapped, typical, typical_audit


def printed(capsys, results, **options):
    print_summary(results, **options)
    return capsys.readouterr().out


def test_a_failure_reads_like_a_bug_report(capsys):
    text = printed(capsys, typical())
    assert text.startswith("FAILED  mylib 1.2: 2 of 5 operations did not conform\n")
    assert "Covers 5 of 2,000 operations" in text.splitlines()[2]
    assert (
        "WRONG  exponential-gamma.posterior   0 of 40 benign cases agree\n"
        "  prior shape=2 rate=1, data=[10, 12, 8]\n"
        "  expected shape=5  rate=31\n"
        "  got      shape=32 rate=4\n"
        "  range:      an everyday input\n"
        "  looks like: n and sum(data) have changed places\n"
        "  reproduce:  conjcheck run my_adapter.py --case exponential-gamma.posterior/benign-003\n"
    ) in text
    assert "breaks at offset = 1e+06" in text


def test_three_hundred_failures_are_grouped_and_all_counted(capsys):
    results = run({f"pair{i // 10:02}.quantity{i % 10}": swapped() for i in range(300)})
    text = printed(capsys, results)
    assert len(text.splitlines()) < 140
    assert text.count("reproduce:") == 10
    assert all(f"WRONG  pair{i:02}.quantity0" in text for i in range(10))
    # Ten in full, then 25 lines for the other nine of ten pairs and all ten of fifteen more.
    assert f"and {300 - 10 - 90 - 150} more operations" in text
    assert printed(capsys, results, limit=None).count("reproduce:") == 300


def test_a_run_is_not_called_clean_for_what_it_excuses_or_skips(capsys):
    assert printed(capsys, run({"beta.mean": operation("unsupported")})).startswith("NOTHING CHECKED")
    assert printed(capsys, run({"beta.mean": operation("pass", uncertified=2)})).startswith("NOT CERTIFIED")
    text = printed(capsys, run({"beta.mean": operation("wrong", gate="known", baseline_reason="reported upstream")}))
    assert "1 failed as the settings allow" in text
    assert "reported upstream" in text


def test_an_audit_echoes_each_formula_and_points_at_a_mistake(capsys):
    text = printed(capsys, typical_audit())
    assert "HOLDS  right   at 24 points, to 30 digits\n  claim:      m == a / b" in text
    assert "  line 14:    m == a / c\n                       ^\n" in text


def test_a_terminal_that_cannot_encode_a_name(monkeypatch):
    stream = io.TextIOWrapper(io.BytesIO(), encoding="ascii")
    monkeypatch.setattr("sys.stdout", stream)
    print_summary(run({"beta.mean": operation("pass")}, name="βeta"))
    assert b"\\u03b2eta" in stream.buffer.getvalue()


def test_a_difference_that_abridging_hides_is_named():
    expected, got = {"alpha": [1.0] * 20}, {"alpha": [1.0] * 19 + ["nan"]}
    assert shown(expected) == shown(got) == "alpha=[1, 1, 1, 1, 1, 1, 1, 1, ... 12 more]"
    assert furthest(expected, got) == "alpha[19] should be 1, and is nan"


def test_long_results_show_only_the_parameters_that_differ():
    mean = [1 / 3] * 6
    assert aligned({"mean": mean, "df": 7.0}, {"mean": mean, "df": 16.0}) == (
        "df=7",
        "df=16 (the other parameters agree)",
    )


def test_a_long_command_is_never_cut(capsys):
    command = f"conjcheck run x.py --inputs '{[1.5] * 1000}'"
    failure = replace(swapped().failures[0], reproduce=command)
    assert command in printed(capsys, run({"beta.mean": operation("wrong", failures=(failure,))}))
