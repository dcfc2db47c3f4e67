"""Faults that were reported in public trackers, each written afresh beside its correct twin.

One function holds both: with `faulty` it makes the mistake, and without it is the twin.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from importlib import import_module

from conjcheck import Adapter


@dataclass(frozen=True)
class Fault:
    operation: str
    function: Callable
    reported: str
    verdict: str  # the mildest that the faulty adapter may get
    dtype: str
    options: dict

    def adapter(self, *, faulty):
        adapter = Adapter(self.function.__name__, dtype=self.dtype)
        adapter.implements(self.operation, **self.options)(partial(self.function, faulty=faulty))
        return adapter


def fault(operation, reported, verdict="wrong", dtype="float64", **options):
    return lambda function: Fault(operation, function, f"https://github.com/{reported}", verdict, dtype, options)


def faults():
    modules = [
        import_module(f"tests.faults.{name}")
        for name in ("updates", "densities", "summaries", "decisions", "samplers", "gradients", "structured")
    ]
    return {name: value for module in modules for name, value in vars(module).items() if isinstance(value, Fault)}
