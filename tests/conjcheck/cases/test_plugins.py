import subprocess
import sys

import pytest

from conjcheck.fixtures.store import FixtureSet
from conjcheck.plugins import load_plugins
from conjref import InputError

PLUGIN = """
from conjref.arithmetic import fn
from conjref.families.exponential import Exponential
from conjref.families.gamma import Gamma
from conjref.model import POSITIVE, Pair, parameter


class Accelerated(Pair):
    id, likelihood, prior = "accelerated-gamma", Exponential, Gamma
    load = parameter(POSITIVE)

    def observation(self, theta):
        return Exponential(rate=theta * self.load)

    def posterior(self, prior, data):
        return Gamma(shape=prior.shape + data.n, rate=prior.rate + self.load * data.sum)

    def log_base(self, data):
        return data.n * fn.log(self.load)
"""


def test_a_user_s_pair_gets_fixtures_on_worker_processes(tmp_path):
    (tmp_path / "mine.py").write_text(PLUGIN)
    options = ["--plugin", "mine.py", "--only", "accelerated-gamma.posterior", "--only", "gamma.mean", "--jobs", "2"]
    subprocess.run(
        [sys.executable, "-m", "conjcheck", "fixtures", "generate", "--out", "set", *options], cwd=tmp_path, check=True
    )
    cases = FixtureSet(tmp_path / "set").cases("accelerated-gamma.posterior")
    assert {case.kind for case in cases} == {"benign", "stress", "boundary"}
    prior, known, data = (cases[0].inputs[name] for name in ("prior", "known", "data"))
    assert cases[0].expected["rate"] == prior["rate"] + known["load"] * sum(data)


def test_a_plugin_that_cannot_be_imported_is_named(tmp_path):
    (tmp_path / "broken.py").write_text("1 / 0")
    for plugin, message in (
        (tmp_path / "broken.py", "ZeroDivisionError"),
        ("absent.py", "no such file"),
        ("absent", "No module"),
    ):
        with pytest.raises(InputError, match=message):
            load_plugins([str(plugin)])
