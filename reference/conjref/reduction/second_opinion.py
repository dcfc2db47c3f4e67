"""A check on an integral in several dimensions by seeded importance sampling, which shares no step with the rules.

It can only object. Where its sample is too poor to judge by, it says nothing.
"""

import math
from typing import Any

import numpy as np
from flint import arb

from conjref.arithmetic import Extended, Number, to_float
from conjref.errors import NotConverged
from conjref.reduction.terms import Term
from conjref.reduction.variables import Share
from conjref.symbolic.algebra import Branch, Exp, Variable, factors_of
from conjref.symbolic.matrices import Entry
from conjref.symbolic.nodes import walk
from conjref.symbolic.numbers import Opaque, as_whole
from conjref.symbolic.programs import Program

_MOST_VARIABLES = 12
_ROUNDS, _DRAWS, _FINAL_DRAWS = 14, 500, 4_000
_DF = 5  # of the t distribution that draws come from
_ENOUGH = 400  # effective draws
_ERRORS, _SLACK = 6, 0.08  # it objects past so many standard errors, plus this share for tails that were not sampled


def require_agreement(term: Term, value: Number) -> None:
    if type(value) is Extended or not 1 < len(term.continuous) == len(term.variables) <= _MOST_VARIABLES:
        return
    switches = [node.args[0] for node in walk(term.formula) if type(node) is Branch]
    if not all(term.never_ties(switch) for switch in switches if switch.smooth):
        return  # floats cannot tell a tie
    try:
        with np.errstate(all="ignore"):
            found = _estimate(term)
    except (Opaque, np.linalg.LinAlgError):
        return
    if found:
        log_size, mean, error = found
        ours = to_float(value / (factors_of(term.formula)[0] * arb(log_size).exp()))
        if abs(ours - mean) > _ERRORS * error + _SLACK:
            raise NotConverged("Monte Carlo contradicts an integral in several dimensions")


def _estimate(term: Term) -> tuple[float, float, float] | None:
    """The log of the integral of the absolute value; then the integral and its standard error, as shares of that."""
    bases = Program([base.args[0] if type(base) is Exp else base for base, _ in term.factors], term.variables).floats
    size = sum(not (isinstance(x, Share) and x is x.shares[-1]) for x in term.variables)
    root: Any = 3 * np.eye(size)
    rng, centre = np.random.default_rng(0), np.zeros(size)
    for turn in range(_ROUNDS + 1):
        count = _FINAL_DRAWS if turn == _ROUNDS else _DRAWS
        z = rng.standard_normal((count, size)) / np.sqrt(rng.chisquare(_DF, (count, 1)) / _DF)
        u = centre + z @ root.T
        values, logs = _points(term.variables, u)
        logs += np.linalg.slogdet(root)[1] - _log_density(z)
        signs = np.ones(count)
        for (base, exponent), column in zip(term.factors, bases(*values), strict=True):
            logs += column if type(base) is Exp else np.log(abs(column)) * to_float(exponent)
            signs *= 1 if type(base) is Exp else np.sign(column) ** ((as_whole(exponent) or 0) % 2)
        logs = np.where(np.isfinite(logs), logs, -np.inf)
        if np.isfinite(logs).sum() <= 2 * size:
            return None
        weights = _tempered(logs - logs.max(), _DRAWS / 8 if turn < _ROUNDS else 0)
        if turn < _ROUNDS and 1 / (weights @ weights) > size + 1:
            centre, root = weights @ u, np.linalg.cholesky(np.cov(u.T, aweights=weights).reshape(size, size) * 1.2)
    if 1 / (weights @ weights) < _ENOUGH:
        return None
    shares = np.where(weights > 0, weights * signs, 0) * count
    return float(logs.max() - math.log(weights.max() * count)), shares.mean(), shares.std() / math.sqrt(count)


def _tempered(logs: Any, effective: float) -> Any:
    """Weights that sum to 1, flattened until so many draws count."""
    for halvings in range(60):
        weights = np.exp(logs / 2**halvings)
        weights /= weights.sum()
        if 1 / (weights @ weights) >= effective:
            break
    return weights


def _log_density(z: Any) -> Any:
    size = z.shape[1]
    constant = math.lgamma((_DF + size) / 2) - math.lgamma(_DF / 2) - size / 2 * math.log(_DF * math.pi)
    return constant - (_DF + size) / 2 * np.log1p((z * z).sum(axis=1) / _DF)


def _points(variables: tuple[Variable, ...], u: Any) -> tuple[list[Any], Any]:
    """Each variable's values, from coordinates that cover the line, and the log of the Jacobian."""
    values: dict[Any, Any] = {}
    columns, logs = iter(u.T), np.zeros(len(u))
    for x in variables:
        if x in values:
            continue
        if isinstance(x, Share):
            weights = np.exp([*(next(columns) for _ in x.shares[1:]), np.zeros(len(u))])
            values |= dict(zip(x.shares, shares := weights / weights.sum(axis=0), strict=True))
            logs += np.log(shares).sum(axis=0)
        elif isinstance(x, Entry):
            size = len(x.matrix)
            factor = np.zeros((len(u), size, size))
            for i, j in zip(*np.tril_indices(size), strict=True):
                own = next(columns)
                factor[:, i, j] = np.exp(own) if i == j else own
                logs += math.log(2) + (size - i + 1) * own if i == j else 0
            matrices = factor @ factor.transpose(0, 2, 1)
            values |= {x.matrix[i, j]: matrices[:, i, j] for i, j in np.ndindex(size, size)}
        else:
            values[x], log_slope = _on_interval(x, next(columns))
            logs += log_slope
    return [values[x] for x in variables], logs


def _on_interval(x: Variable, u: Any) -> tuple[Any, Any]:
    if x.low is None and x.high is None:
        return u, 0
    if x.low is None or x.high is None:
        return to_float(x.low) + np.exp(u) if x.high is None else to_float(x.high) - np.exp(u), u
    width = to_float(x.high - x.low)
    return to_float(x.low) + width / (1 + np.exp(-u)), math.log(width) - np.logaddexp(0, u) - np.logaddexp(0, -u)
