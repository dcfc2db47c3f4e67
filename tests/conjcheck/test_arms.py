"""Arms in `explain`, and the summaries and decisions in a gate."""

import json

import pytest
from scipy import stats

import conjcheck
from conjcheck.cli import main
from conjcheck.fixtures.store import FixtureSet
from conjcheck.report.explain.arms_plot import arms_figure
from conjref.theory import compare_arms

COIN = ["explain", "bernoulli-beta", "prior.alpha=1", "prior.beta=1", "--digits", "6"]
QUICK = {"sweep": 0, "examples": 0, "isolate": False}


def test_arms_are_read_from_files_and_printed(tmp_path, capsys):
    """The posteriors are Beta(3, 5) and Beta(4, 4), whose published loss is 0.169580."""
    (tmp_path / "a.csv").write_text("day,won\n" + "".join(f"{i},{x}\n" for i, x in enumerate([1, 1, 0, 0, 0, 0])))
    assert main([*COIN, f"A.data=@{tmp_path / 'a.csv'}", "B.data=[1,1,1,0,0,0]", "--column", "won"]) == 0
    assert "0.16958 if A is chosen" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("arms", "words"),
    [
        (["A.data=[1]"], "from 2 to 51 arms"),
        (["A.data=[1]", "B.data=[2]"], "arm B"),
        (["A.data=[1]", "B.dta=[1]"], "dta"),
    ],
)
def test_bad_arms_are_refused(arms, words, capsys):
    assert main([*COIN, *arms]) == 2
    assert words in capsys.readouterr().err


def test_the_plot_has_each_posterior_and_the_chances():
    """The posteriors are Beta(2, 1) and Beta(3, 1), so the chances to be best are 2/5 and 3/5."""
    arms = {"A": {"data": [1]}, "B": {"data": [1, 1]}}
    figure = arms_figure(compare_arms("bernoulli-beta", arms, prior={"alpha": 1, "beta": 1}, digits=4))
    for line, power in zip(figure.axes[0].lines, (2, 3), strict=True):
        assert line.get_ydata() == pytest.approx(power * line.get_xdata() ** (power - 1), rel=1e-5)
    assert [bar.get_width() for bar in figure.axes[1].patches] == pytest.approx([0.4, 0.6])


def normals(make):
    adapter = conjcheck.Adapter("normals")
    adapter.distribution("normal", broadcasts=True)(make)
    return adapter


@pytest.mark.parametrize(
    ("make", "names"),
    [
        (lambda params: stats.norm(params.mean, params.sd), "logsf isf median interval sd skewness kurtosis"),
        pytest.param(
            lambda params: stats.Normal(mu=params.mean, sigma=params.sd),
            "logsf isf sd kurtosis",
            marks=pytest.mark.skipif(not hasattr(stats, "Normal"), reason="it came with SciPy 1.15"),
        ),
    ],
)
def test_summaries_are_found_under_both_of_scipys_namings(make, names):
    only = [f"normal.{name}" for name in names.split()]
    results = conjcheck.run(normals(make), only=only, **QUICK)
    assert results.status == 0 and sorted(results.operations) == sorted(only)


@pytest.mark.parametrize(("reverse", "verdict"), [(False, "pass"), (True, "wrong")])
def test_a_list_of_rivals_arrives_in_order_and_inside_what_is_accepted(reverse, verdict):
    adapter = conjcheck.Adapter("race")

    @adapter.implements("beta.probability_best", accepts={"params.beta": 1, "others.beta": 1, "k": {"max": 3}})
    def best(params, others):
        assert len(others) <= 2 and all(other.beta == 1 for other in others)
        shapes = [arm.alpha for arm in (params, *others)][:: -1 if reverse else 1]
        return [shape / sum(shapes) for shape in shapes]

    assert conjcheck.run(adapter, **QUICK).operations["beta.probability_best"].verdict == verdict


def test_a_pairs_newer_cases_are_listed_and_made_on_demand(tmp_path, monkeypatch):
    name, folder = "exponential-gamma.posterior.logsf", tmp_path / "set"
    monkeypatch.setattr("conjcheck.fixtures.generate.operations_of", lambda subject: [])  # as if chosen whole
    conjcheck.generate_fixtures(folder, ["exponential-gamma.posterior", name], version=9)
    monkeypatch.undo()
    stored = conjcheck.generate_fixtures(tmp_path / "stored", [name], version=9).directory
    assert name not in json.loads((folder / "exponential-gamma.json").read_text())["operations"]
    made, kept = ([(c.id, c.inputs, c.expected) for c in FixtureSet(where).cases(name)] for where in (folder, stored))
    assert made == kept and len(made) > 16
    assert FixtureSet(folder, 1).cases(name) == []
    assert conjcheck.export_fixtures(tmp_path / "out", only=[name], directory=folder)[name] > 8
    assert conjcheck.check_fixtures(folder, [name]).recomputed == len(made)


def test_a_run_pinned_to_the_first_set_asks_nothing_newer(tmp_path):
    conjcheck.generate_fixtures(tmp_path, ["normal.mean", "normal.sd"], version=9)
    adapter = normals(lambda params: stats.norm(params.mean, params.sd))
    results = conjcheck.run(adapter, only=["normal.[ms][ed]*"], fixtures=str(tmp_path), **QUICK)
    assert sorted(results.operations) == ["normal.mean", "normal.sd"]
    results = conjcheck.run(adapter, only=["normal.[ms][ed]*"], fixtures=str(tmp_path), pin=1, **QUICK)
    assert list(results.operations) == ["normal.mean"]
