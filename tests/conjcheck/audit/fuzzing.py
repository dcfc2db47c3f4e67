"""Random formulas and claim files. `python -m tests.conjcheck.audit.fuzzing SEED COUNT` runs a long search."""

import random
import sys
import time
import traceback
from collections import Counter
from unittest.mock import patch

from conjcheck.audit.claims import Claim
from conjcheck.audit.evaluation.forms import forms
from conjcheck.audit.evaluation.functions import FUNCTIONS
from conjcheck.audit.run import check_claim
from conjcheck.audit.search import decide

SYMBOLS = {
    "a": "positive",
    "r": "real",
    "k": "count",
    "p": "probability",
    "v": "vector(d)",
    "S": "positive_definite(d)",
}
MODEL = ["lam ~ Gamma(shape=a, rate=2)", "x[i] ~ Poisson(rate=lam)"]
ATOMS = [*SYMBOLS, *"ararxnd012", "lam", "0.5", "-1", "1e300", "1e-300", "inf", "pi"]
ATOMS += ["log_evidence", "posterior(lam)", "predictive(x)"]
OPERATORS = ["+", "-", "*", "/", "^", "+", "-", "*", "/", "@", "<", "==", "and"]
TEMPLATES = [
    *("-{}", "{}'", "{}!", "{}[{}]", "{}[{}, {}]", "{}[{}..{}]", "[{}, {}]", "({}, {})", "if({}, {}, {})", "not {}"),
    *("Normal(mean={}, sd={})", "Gamma(shape={}, rate={})", "Poisson(rate={})", "Binomial(trials={}, p={})"),
    *("Uniform(low={}, high={})", "MultivariateNormal(mean={}, covariance={})", "Dirichlet(alpha={})"),
    *("mean({})", "variance({})", "mode({})", "entropy({})", "kl({}, {})", "pdf({}, {})", "cdf({}, {})"),
    *("quantile({}, {})", "E({}, r ~ {})", "E({}, k ~ Poisson(rate=2))", "E({}, a ~ Gamma(shape=2, rate=1))"),
    *("sum({})", "prod({})", "sum({}, k = {}..{})", "prod({}, k = 1..{})", "[{} for k in 1..{}]", "mean({})"),
    *(
        "integral({}, r in {}..{})",
        "derivative({}, a)",
        "gradient({}, v)",
        "limit({}, a -> {})",
        "argmax({}, r in real)",
    ),
    *("E[{}]", "Var({})", "Cov({}, {})", "P({} > {})", "E[{} | {} > {}]", "E[{} | lam]", "distribution({})"),
    *("E({}, r ~ Normal(mean={}, sd=1), p ~ Uniform(low=0, high={}))", "sum({}, k = 0..inf)", "hdi({}, {})"),
    *("E({}, v ~ MultivariateNormal(mean=v, covariance=S))", "E({}, S ~ Wishart(df=7, scale=S))"),
    *("E({}, v ~ Dirichlet(alpha=[1, 2, 3]))", "integral({}, a in positive)", "argmax({}, v in vector(2))"),
    *("Kernel({}, a in positive)", "Density({}, k in integers({}, {}))", "Kernel({}, v in vector({}))"),
]
NOISE = [*"()[],=~<>|!'^*/+-._\\\"\n\0½²√∝≈αΓ∑😀", "..", "->", " in ", " for ", "1e", "[[claim]]"]


def expression(rng, depth):
    kind = rng.random()
    if depth == 0 or kind < 0.15:
        return rng.choice(ATOMS)
    if kind < 0.45:
        return f"({expression(rng, depth - 1)} {rng.choice(OPERATORS)} {expression(rng, depth - 1)})"
    if kind < 0.7:
        word = rng.choice(sorted(FUNCTIONS) if kind < 0.68 else sorted(forms()))
        fewest, most, _ = FUNCTIONS.get(word, (0, 3, None))
        return f"{word}({', '.join(expression(rng, depth - 1) for _ in range(rng.randint(fewest, min(most, 3))))})"
    template = rng.choice(TEMPLATES)
    return "(" + template.format(*(expression(rng, depth - 1) for _ in range(template.count("{}")))) + ")"


def damaged(rng, text):
    for _ in range(rng.randint(1, 3)):
        at = rng.randint(0, len(text))
        text = text[:at] + rng.choice(["", rng.choice(NOISE)]) + text[at + rng.randint(0, 2) :]
    return text


def claim(rng):
    """Mostly well-formed text with little sense in it, and a third of it damaged."""
    relation = rng.choice(["==", "==", "<", ">=", "!=", "∝", "~=", "~"])
    sides = [expression(rng, rng.randint(0, 3)) for _ in "lr"]
    sides[1] = sides[rng.random() < 0.6]  # equal sides go on to the special and extreme points
    holds = f"{sides[0]} {relation} {'0.5' if relation == '~=' else sides[1]}{' in a' * (relation == '∝')}"
    fields = {"holds": holds, "for_all": dict(SYMBOLS), "model": list(MODEL), "let": [], "assume": []}
    if rng.random() < 0.15:
        fields["assume"] = [f"{expression(rng, 1)} {rng.choice(['<', '==', '>='])} {expression(rng, 1)}"]
    if rng.random() < 0.1:
        fields["for_all"]["w"] = rng.choice(
            ["interval({}, {})", "integers({}, {})", "matrix({}, {})", "real[{}]"]
        ).format(expression(rng, 1), expression(rng, 1))
    if rng.random() < 0.1:
        fields["let"] = [f"{rng.choice(['x', 'n', 'lam', 'f(t)', 'w'])} = {expression(rng, 1)}"]
    if rng.random() < 0.1:
        fields["model"].append(f"{rng.choice(['y', 'y[i]', '(y, z)'])} ~ {expression(rng, 2)}")
    if rng.random() < 0.3:
        place, key = rng.choice([(fields, "holds"), (fields, "holds"), (fields["model"], 1), (fields["for_all"], "v")])
        place[key] = damaged(rng, place[key])
    return Claim(**fields)


def judged(made, repair=False):
    fields = {key: getattr(made, key) for key in ("for_all", "model", "let", "assume")}
    with patch.object(decide, "MAX_WORK", 150_000):  # many shallow trials find more than a few deep ones
        return check_claim(made.holds, repair=repair, **fields)


def main(seed, count):
    outcomes, places = Counter(), set()
    for k in range(count):
        made, start = claim(random.Random(f"{seed} {k}")), time.process_time()
        try:
            outcomes[judged(made, repair=k % 20 == 0).verdict] += 1
        except Exception as error:
            outcomes["crash"] += 1
            frames = traceback.extract_tb(error.__traceback__)
            if (place := (frames[-1].filename, frames[-1].lineno)) not in places:
                places.add(place)
                where = " < ".join(f"{frame.name}:{frame.lineno}" for frame in frames[:-5:-1])
                print(k, repr(error)[:150], where, made.holds, made.let, made.assume, flush=True)
        if (seconds := time.process_time() - start) > 10:
            print(k, f"took {seconds:.0f} s:", made.holds, made.assume, flush=True)
    print(dict(outcomes))
    return int(bool(places))


if __name__ == "__main__":
    raise SystemExit(main(int(sys.argv[1]), int(sys.argv[2])))
