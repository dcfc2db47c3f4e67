"""Plant a 1% error in one everyday region of a right library, and see that a default run finds it.

`python -m tests.faults.planted [--count N] [--seed N]` exits with 1 if fewer than 98% are found. Each region gets a
run seed of its own. To save time the run's sweep is asked first, and only inside the region, up to its first failure;
a whole default run follows if that finds none. With `--whole`, every region gets a whole run.
"""

import argparse
import random
import secrets
import sys
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from types import SimpleNamespace

import numpy as np

import conjcheck
from conjcheck.adapters import example
from conjcheck.cases.case import each
from conjcheck.cases.sweep.sweep import Sweep
from conjcheck.harness.adapter.capabilities import capabilities_of
from conjcheck.harness.adapter.return_values import reduced
from conjcheck.harness.display import jsonable
from conjcheck.harness.examiner import Examiner
from conjcheck.harness.settings import DEFAULT_SWEEP
from conjcheck.harness.transport.connection import InProcess
from conjref.domains import Interval
from conjref.operations import operation
from tests.false_alarms.arrangements import TwoPass
from tests.false_alarms.families import FAMILIES, method_of

ERROR = 1.01
GOAL = 0.98
OF_FAMILIES = {
    "gamma": ("logpdf", "cdf", "quantile", "entropy", "variance"),
    "beta": ("logpdf", "sf", "entropy", "mean"),
    "normal": ("logpdf", "cdf", "quantile", "kl"),
    "student_t": ("logpdf", "cdf"),
    "lomax": ("logpdf", "sf"),
    "inverse_gamma": ("logpdf",),
    "negative_binomial": ("logpdf", "cdf"),
    "beta_binomial": ("logpdf",),
    "dirichlet": ("logpdf", "entropy"),
    "multivariate_normal": ("logpdf", "entropy"),
    "multivariate_t": ("logpdf",),
}
OF_PAIRS = (
    *("bernoulli-beta.posterior", "binomial-beta.log_evidence", "geometric-beta.posterior"),
    *("categorical-dirichlet.predictive", "multinomial-dirichlet.posterior", "poisson-gamma.posterior"),
    *("poisson-gamma.log_evidence", "exponential-gamma.predictive", "gamma-gamma.posterior", "normal-normal.posterior"),
    *("normal-normal_gamma.posterior", "normal-normal_inverse_gamma.log_evidence"),
    *("multivariate_normal-multivariate_normal.posterior", "multivariate_normal-normal_inverse_wishart.posterior"),
)
OPERATIONS = (*(f"{family}.{name}" for family, names in OF_FAMILIES.items() for name in names), *OF_PAIRS)
TAILS = ((1e-12, 1e-9), (1e-9, 1e-6), (1e-6, 1e-3), (1e-3, 0.05))


def member_of(op, params):
    typed = SimpleNamespace(**{name: np.array(params[name], float)[()] for name in params})
    return FAMILIES[op.subject.id].read(TwoPass(), typed)


def right_answer(op, inputs):
    if op.of_pair:
        hook = example.adapter.hooks["implements", op.id]
        return hook.function(**{p.name: inputs[p.name] for p in hook.parameters()})
    own = [
        member_of(op, inputs[name]) if name == "other" else np.array(inputs[name], float)[()] for name in op.own_inputs
    ]
    return method_of(FAMILIES[op.subject.id], op.quantity.name)(member_of(op, inputs["params"]), *own)


@dataclass(frozen=True)
class Plant:
    operation: str
    kind: str
    region: str
    holds: Callable  # of the inputs as a function gets them
    seed: int

    def adapter(self, *, only_inside=False):
        op, adapter = operation(self.operation), conjcheck.Adapter("planted")

        @adapter.implements(op.id)
        def function(**inputs):
            inside = self.holds(inputs)
            if only_inside and not inside:
                raise conjcheck.Unsupported
            value = right_answer(op, inputs)
            return each(lambda x: float(x) * ERROR, jsonable(reduced(value))) if inside else value

        return adapter


def parameters_of(op):
    groups = {"prior": op.subject.prior, "known": op.subject} if op.of_pair else {"params": op.subject}
    return [(group, p) for group, record in groups.items() for p in record.parameters.values() if p.default is None]


def first_entry(inputs, group, name):
    return np.ravel(inputs[group][name])[0]


def is_positive(parameter):
    return parameter.domain != Interval() and getattr(parameter.domain, "entry", None) != Interval()


def decade(op, choices):
    group, parameter = choices.choice(
        [(g, p) for g, p in parameters_of(op) if is_positive(p) and not callable(p.domain)]
    )
    name, domain = choices.choice(parameter.names), parameter.domain
    low = 10.0 ** choices.randrange(0 if domain.discrete else -3, 0 if getattr(domain, "high", None) == 1 else 6)
    return f"{group}.{name} from {low:g}", lambda inputs: low <= first_entry(inputs, group, name) < 10 * low


def whole(op, choices):
    every = [(g, p.name) for g, p in parameters_of(op) if is_positive(p) and not (p.shape and len(p.shape) > 1)]
    every = [(g, name) for g, name in every if name != "p"]
    if not every:
        return None
    chosen = every if choices.random() < 0.5 else [choices.choice(every)]
    return f"whole {chosen}", lambda inputs: all(first_entry(inputs, *where) % 1 == 0 for where in chosen)


def dimension(op, choices):
    sized = [(group, p) for group, p in parameters_of(op) if p.shape]
    if not sized:
        return None
    (group, parameter), size = sized[0], choices.randint(1 if len(sized) > 1 else 2, 10)
    return f"dimension {size}", lambda inputs: len(inputs[group][parameter.name]) == size


def lengths(op, choices):
    low = round(5_000 ** choices.random())
    return (f"n from {low}", lambda inputs: low <= len(inputs["data"]) < 2 * low) if op.of_pair else None


def band_of_cdf(op, choices):
    if op.of_pair or not {"x", "q"} & set(op.inputs) or not hasattr(FAMILIES[op.subject.id], "lower"):
        return None
    start = choices.uniform(0.05, 0.85)
    (low, high), upper = choices.choice([*TAILS, (0.45, 0.55), *[(start, start + 0.1)] * 4]), choices.random() < 0.5

    def holds(inputs):
        if "q" in inputs:
            return low <= (1 - inputs["q"] if upper else inputs["q"]) <= high
        member = member_of(op, inputs["params"])
        return low <= (member.sf if upper else member.cdf)(np.float64(inputs["x"])) <= high

    return f"{'sf' if upper else 'cdf'} from {low:.2g} to {high:.2g}", holds


KINDS = (decade, dimension, lengths, whole, band_of_cdf)


def plants(count, seed):
    """The kinds take turns."""
    choices, made = random.Random(seed), []
    while len(made) < count:
        kind, op = KINDS[len(made) % len(KINDS)], operation(choices.choice(OPERATIONS))
        if region := kind(op, choices):
            made.append(Plant(op.id, kind.__name__, *region, choices.getrandbits(40)))
    return made


def is_found(plant, *, whole_run=False):
    if not whole_run:
        connection = InProcess(plant.adapter(only_inside=True))
        capabilities = capabilities_of(connection.greet())
        examiner = Examiner(capabilities[plant.operation], capabilities, connection)
        for batch in Sweep(examiner.capability.demand, DEFAULT_SWEEP, plant.seed).batches(4):
            if any(outcome.failed for outcome in examiner.ask_all(batch)):
                return True
    results = conjcheck.run(plant.adapter(), seed=plant.seed, isolate=False)
    # Only a failure that is the planted error counts.
    return any(1.5 < (row.digits or 0) < 9 for row in results.operations[plant.operation].failing("inaccurate"))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m tests.faults.planted")
    parser.add_argument("--count", type=int, default=500)
    parser.add_argument("--seed", type=int, default=secrets.randbelow(10**6))
    parser.add_argument("--whole", action="store_true")
    options = parser.parse_args()
    found, every = Counter(), plants(options.count, options.seed)
    for plant in every:
        found[plant.kind] += (hit := is_found(plant, whole_run=options.whole))
        if not hit:
            print(f"missed: {plant.operation}, {plant.region}, seed {plant.seed}", flush=True)
    print(f"seed {options.seed}: {found.total()} of {len(every)} found in {len(OPERATIONS)} operations: {dict(found)}")
    sys.exit(found.total() < GOAL * len(every))
