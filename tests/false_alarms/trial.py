"""Putting cases to the careful implementations, and to the shipped example."""

import random
import warnings
from collections import Counter
from dataclasses import dataclass, replace
from functools import cache
from types import SimpleNamespace

import numpy as np

from conjcheck.adapters.example import adapter as example
from conjcheck.cases.generation.regimes import RECIPES
from conjcheck.cases.judge import judge, judge_refusal
from conjcheck.cases.views import all_names, eta_of, expanded
from conjcheck.fixtures.build import build
from conjcheck.fixtures.format import case_of
from conjref.operations import operation, operations
from tests.false_alarms.arrangements import ARRANGEMENTS
from tests.false_alarms.families import FAMILIES, method_of
from tests.false_alarms.pairs import PAIRS
from tests.false_alarms.summaries import summary_of

BATCH = 250
_LONGEST = 2_000  # observations; the sequential arrangement is slow


@dataclass
class Outcome:
    who: str
    dtype: str
    case: object
    judgement: object

    @property
    def is_alarm(self):
        return self.judgement.verdict not in ("pass", "fragile")


def _distribution_class(op):
    if not op.of_pair:
        return FAMILIES.get(op.subject.id)
    model = PAIRS.get(op.subject.id)
    return model and {"posterior": model.prior, "predictive": model.predicts}.get(op.stage)


def _method(op, family):
    """The summaries of a posterior are those of its family, so only one pair's are tried."""
    has_summaries = not op.of_pair or op.subject.id == "poisson-gamma"
    return method_of(family, op.quantity.name) or (has_summaries and summary_of(family, op.quantity.name))


def is_implemented(op):
    if op.of_pair and not op.stage:
        return op.quantity.name == "log_evidence" and bool(getattr(PAIRS.get(op.subject.id), "log_evidence", None))
    family = _distribution_class(op)
    if not family or not op.quantity:
        return bool(family)
    # The compound priors' normalisers serve the evidence alone, and leave out constants.
    return family in FAMILIES.values() and bool(_method(op, family))


@cache
def covered():
    return [op for op in operations().values() if is_implemented(op) or ("implements", op.id) in example.hooks]


def arguments(op, case, dtype):
    def typed(value):
        return np.array(value, dtype)[()]

    def record(inputs, name):
        return SimpleNamespace(**{k: typed(v) for k, v in all_names(op, inputs, name).items()})

    found = {}
    for name, value in case.inputs.items():
        if name in ("prior", "known", "params", "other"):
            found[name] = record(case.inputs, name)
        elif name == "others":
            found[name] = [record({name: entry}, name) for entry in value]
        else:
            found[name] = typed(expanded(value))
    return found


def careful(how, op, case, dtype):
    given, family = arguments(op, case, dtype), _distribution_class(op)
    if op.of_pair:
        model = PAIRS[op.subject.id](how, given["known"])
        prior = model.prior.read(how, given["prior"])
        columns = [given[name] for name in ("data", "design") if name in given]
        if not op.stage:
            return model.log_evidence(prior, *columns)
        member = model.posterior(prior, *columns)
        member = model.predictive(member) if op.stage == "predictive" else member
    elif how.other_names and op.quantity.natural and hasattr(family, "from_natural"):
        member = family.from_natural(how, np.array(eta_of(op, case.inputs), dtype))
    else:
        member = family.read(how, given["params"])
    if not op.quantity:
        return member.written()
    own = [family.read(how, given[name]) if name == "other" else given[name] for name in op.own_inputs]
    if "others" in given:
        own = [[family.read(how, other) for other in given["others"]]]
    return _method(op, family)(member, *own)


def shipped(op, case):
    hook = example.hooks["implements", op.id]
    given = arguments(op, case, "float64")
    return hook.function(**{p.name: given[p.name] for p in hook.parameters()})


def outcomes_of(case):
    op = operation(case.operation)
    calls = {}
    if is_implemented(op):
        for who, how in ARRANGEMENTS.items():
            for dtype in filter(case.suits, ("float64", "float32")):
                calls[who, dtype] = lambda how=how, dtype=dtype: careful(how, op, case, dtype)
    if ("implements", op.id) in example.hooks and case.n + (not op.of_pair):
        calls["example", "float64"] = lambda: shipped(op, case)
    for (who, dtype), call in calls.items():
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            try:
                result = call()
            except ValueError:  # as a failed factorisation is
                judgement = judge_refusal(case, dtype)
            else:
                if result is None:  # it declines
                    continue
                judgement = judge(case, result, dtype)
        yield Outcome(who, dtype, case, judgement)


def fresh_cases(seed, count):
    """Random operations under random recipes, half the stress ones with magnitudes and offsets that no recipe has."""
    choices, made = random.Random(seed), 0
    recipes = [recipe for recipe in RECIPES if not recipe.optional and recipe.n * recipe.repeat <= _LONGEST]
    while made < count:
        op, recipe = choices.choice(covered()), choices.choice(recipes)
        if recipe.kind == "stress" and choices.random() < 0.5:
            recipe = replace(recipe, parameters=_wild(choices), observations=_wild(choices))
        file = build([op], [recipe], seed=choices.getrandbits(48), digits=20, cross_check=False, count=1).file
        for row in file.operations[op.id]:
            made += 1
            yield case_of(file.subject, op.id, file.cases[row.case], row)


def _wild(choices):
    single = choices.random() < 0.3
    reach = choices.choice((4, 10, 20) if single else (4, 12, 30, 60))
    low, high = sorted(choices.randint(-reach, reach) for _ in range(2))
    return replace(
        RECIPES[0].parameters,
        octaves=(low, high),
        offset=choices.choice((0.0, 0.0, 2.0 ** choices.randint(0, reach))),
        edge=(1, min(reach, 50)),
        counts=(0, 2 ** choices.randint(1, min(reach, 36))),
        dimensions=(1, 4),
        bits=choices.choice((7, 24) if single else (7, 24, 53, 53)),
        thin=choices.choice((0, 0, choices.randint(0, min(reach, 30)))),
        single=single,
    )


def summarise(seed):
    """The verdicts on one batch, its false alarms as text, and the largest share of a budget that the rest used."""
    counts, alarms, largest = Counter(), [], 0.0
    for case in fresh_cases(seed, BATCH):
        for outcome in outcomes_of(case):
            found = outcome.judgement
            counts[found.verdict if found.checked else "unchecked"] += 1
            if outcome.is_alarm:
                alarms.append(
                    f"{found.verdict} {case.operation} [{outcome.who}, {outcome.dtype}] {case.id} x{found.share:.2g} "
                    f"{found.entry} got {found.got} for {found.expected} {found.message} {case.inputs}"
                )
            else:
                largest = max(largest, found.share)
    return counts, alarms, largest
