"""The standard forms of the Kalman filter and of Gaussian-process regression, in plain NumPy.

`python -m tests.false_alarms.structured [CASES] [SEED] [DTYPE]` puts so many fresh cases to each form.
"""

import sys
from collections import Counter, defaultdict
from functools import partial
from types import SimpleNamespace

import numpy as np
from numpy.linalg import cholesky, inv, qr, slogdet, solve
from scipy.linalg import cho_solve, solve_triangular
from scipy.spatial.distance import cdist

from conjcheck.cases.accepts.declaration import Accepts
from conjcheck.cases.judge import judge, judge_refusal
from conjcheck.cases.sweep.scope import Demand
from conjcheck.cases.sweep.sweep import Sweep
from conjcheck.cases.views import all_names, expanded
from conjcheck.fixtures.build import cases_of
from conjref.operations import operation


def covariance_form(m, P, H, R, y):
    K = P @ H.T @ inv(H @ P @ H.T + R)
    return m + K @ (y - H @ m), P - K @ H @ P


def gain_form(m, P, H, R, y):
    S = H @ P @ H.T + R
    K = solve(S, H @ P).T
    return m + K @ (y - H @ m), P - K @ S @ K.T


def joseph_form(m, P, H, R, y):
    K = solve(H @ P @ H.T + R, H @ P).T
    A = np.eye(len(m), dtype=P.dtype) - K @ H
    return m + K @ (y - H @ m), A @ P @ A.T + K @ R @ K.T


def information_form(m, P, H, R, y):
    information, weighted = inv(P), H.T @ inv(R)
    P = inv(information + weighted @ H)
    return P @ (information @ m + weighted @ y), P


def square_root_form(m, P, H, R, y):
    k, root = len(y), cholesky(P)
    before = np.block([[cholesky(R), H @ root], [np.zeros((len(m), k), P.dtype), root]])
    after = qr(before.T, mode="r").T
    return m + after[k:, :k] @ solve_triangular(after[:k, :k], y - H @ m, lower=True), after[k:, k:] @ after[k:, k:].T


UPDATES = (covariance_form, gain_form, joseph_form, information_form, square_root_form)


def forward(update, prior, known, data, ahead=0, **varying):
    """Each step's matrices, with its predicted and filtered state and its observation's distribution."""
    m, P, steps = prior.mean, prior.covariance, []

    def at(name, t):
        matrices = varying.get(name + "s", ())
        return matrices[t] if t < len(matrices) else getattr(known, name)

    for t in range(len(data) + ahead):
        F, H, R = at("transition", max(t - 1, 0)), at("emission", t), at("noise_covariance", t)
        if t:
            m, P = F @ m, F @ P @ F.T + at("process_covariance", t - 1)
        step = SimpleNamespace(F=F, H=H, before=(m, P), mean=H @ m, S=H @ P @ H.T + R, v=None)
        if t < len(data) and ("observed" not in varying or varying["observed"][t]):
            step.v = data[t] - step.mean
            m, P = update(m, P, H, R, data[t])
        step.after = (m, P)
        steps.append(step)
    return steps


def moments(states):
    return {"mean": np.array([m for m, _ in states]), "covariance": np.array([P for _, P in states])}


def kalman_filter(update, **inputs):
    return moments([step.after for step in forward(update, **inputs)])


def rauch_smoother(update, **inputs):
    steps = forward(update, **inputs)
    states, crosses = [steps[-1].after], []
    for step, following in zip(steps[-2::-1], steps[:0:-1], strict=True):
        (m, P), (ahead, spread), (later, smoothed) = step.after, following.before, states[-1]
        J = P @ following.F.T @ inv(spread)
        states.append((m + J @ (later - ahead), P + J @ (smoothed - spread) @ J.T))
        crosses.append(smoothed @ J.T)
    return moments(states[::-1]) | {"cross_covariance": crosses[::-1]}


def koopman_smoother(update, **inputs):
    steps = forward(update, **inputs)
    r, N, states = np.zeros_like(steps[0].after[0]), np.zeros_like(steps[0].after[1]), []
    for step in reversed(steps):
        m, P = step.before
        if step.v is not None:
            weighted = step.H.T @ inv(step.S)
            A = np.eye(len(m), dtype=P.dtype) - P @ weighted @ step.H
            r, N = weighted @ step.v + A.T @ r, weighted @ step.H + A.T @ N @ A
        states.append((m + P @ r, P - P @ N @ P))
        r, N = step.F.T @ r, step.F.T @ N @ step.F
    return moments(states[::-1])


def kalman_evidence(update, **inputs):
    seen = [step for step in forward(update, **inputs) if step.v is not None]
    return sum(-(slogdet(2 * np.pi * step.S)[1] + step.v @ inv(step.S) @ step.v) / 2 for step in seen)


def kalman_forecast(update, steps, **inputs):
    last = forward(update, ahead=steps, **inputs)[-1]
    return {"mean": last.mean, "covariance": last.S}


CORRELATIONS = {
    "rbf": lambda r: np.exp(-r * r / 2),
    "matern12": lambda r: np.exp(-r),
    "matern32": lambda r: (1 + 3**0.5 * r) * np.exp(-(3**0.5) * r),
    "matern52": lambda r: (1 + 5**0.5 * r + 5 * r * r / 3) * np.exp(-(5**0.5) * r),
}


def by_cholesky(matrix, right):
    return cho_solve((cholesky(matrix), True), right)


def by_inverse(matrix, right):
    return inv(matrix) @ right


def kernel(name, known, left, right):
    r = cdist(left / known.lengthscale, right / known.lengthscale).astype(np.result_type(left, np.float32))
    return known.variance * CORRELATIONS[name](r)


def data_covariance(name, known, design):
    return kernel(name, known, design, design) + known.noise_variance * np.eye(len(design), dtype=design.dtype)


def process_predictive(name, divide, known, design, data, new_design):
    design = design.reshape(-1, new_design.shape[1])
    matrix, cross = data_covariance(name, known, design), kernel(name, known, new_design, design)
    covariance = kernel(name, known, new_design, new_design) - cross @ divide(matrix, cross.T)
    return {"mean": known.mean + cross @ divide(matrix, data - known.mean), "covariance": covariance}


def process_evidence(name, divide, known, design, data):
    matrix, residuals = data_covariance(name, known, design), data - known.mean
    return -(residuals @ divide(matrix, residuals) + slogdet(2 * np.pi * matrix)[1]) / 2


def process_left_out(name, divide, known, design, data):
    precision = divide(data_covariance(name, known, design), np.eye(len(data), dtype=data.dtype))
    variance = 1 / precision.diagonal()
    return {"mean": data - variance * (precision @ (data - known.mean)), "variance": variance}


def _by(variants, *functions, first=()):
    return {f"{f.__name__}, {v.__name__}": partial(f, *first, v) for f in functions for v in variants}


FORMS = {
    "linear_gaussian.filter": _by(UPDATES, kalman_filter),
    "linear_gaussian.smoother": _by(UPDATES, rauch_smoother, koopman_smoother),
    "linear_gaussian.log_evidence": _by(UPDATES, kalman_evidence),
    "linear_gaussian.forecast": _by(UPDATES, kalman_forecast),
} | {
    f"gaussian_process_{name}.{quantity}": _by((by_cholesky, by_inverse), function, first=[name])
    for name in CORRELATIONS
    for quantity, function in (
        ("predictive", process_predictive),
        ("log_evidence", process_evidence),
        ("leave_one_out", process_left_out),
    )
}


def arguments(op, inputs, dtype):
    def typed(value):
        array = np.array(value)
        return array.astype(dtype)[()] if array.dtype.kind == "f" else array[()]

    records = {name: all_names(op, inputs, name) for name in ("prior", "known") if name in inputs}
    named = {name: SimpleNamespace(**{k: typed(v) for k, v in record.items()}) for name, record in records.items()}
    return {name: named.get(name) or typed(expanded(value)) for name, value in inputs.items()}


def fresh_cases(op, count, seed, dtype):
    """The sweep's cases, for as long as it takes to have so many."""
    made, demand = 0, Demand(Accepts(op), dtype, op.optional_inputs)
    for batch in Sweep(demand, 1_000 * count, f"trial {seed}").batches(longest=1):
        yield from batch
        if (made := made + len(batch)) >= count:
            return


def trial(name, cases, dtype="float64"):
    """Each form's verdicts, its largest share of a budget, and the cases on which it is called worse than fragile."""
    op, verdicts, shares, alarms = operation(name), defaultdict(Counter), Counter(), []
    for case in (case for case in cases if case.suits(dtype)):
        given = arguments(op, case.inputs, dtype)
        for form, function in FORMS[name].items():
            try:
                with np.errstate(all="ignore"):
                    judgement = judge(case, function(**given), dtype)
            except (np.linalg.LinAlgError, ValueError):
                judgement = judge_refusal(case, dtype)
            verdicts[form][judgement.verdict if judgement.checked else "unchecked"] += 1
            # A result within a few roundings passes before its budget is worked out.
            shares[form] = max(shares[form], judgement.share if judgement.allowed is not None else 0)
            if judgement.verdict not in ("pass", "fragile"):
                alarms.append((form, case.id, judgement))
    return verdicts, shares, alarms


def main(count="100", seed="0", dtype="float64", only=""):
    failed = False
    for name in (name for name in FORMS if only in name):
        op = operation(name)
        for cases in (cases_of(op), fresh_cases(op, int(count), seed, dtype)):
            verdicts, shares, alarms = trial(name, cases, dtype)
            for form, counts in verdicts.items():
                print(f"{name}: {form}: {dict(counts)}, at most {shares[form]:.2g} of a budget")
            print(*(f"  ALARM {alarm}\n" for alarm in alarms[:5]), sep="", end="", flush=True)
            failed |= bool(alarms)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
