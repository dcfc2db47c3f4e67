"""The linear Gaussian state-space model: the Kalman filter, its smoother, its evidence and its forecasts."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import partial
from operator import attrgetter

import numpy as np

from conjref.arithmetic import Array, Number, fn
from conjref.arithmetic.matrices import block_diagonal, check_entries
from conjref.arithmetic.recursions import Carry, Dense, recursion
from conjref.domains import FLAG, Integers, Matrix, PositiveDefinite, PositiveSemidefinite, Stack, Vector
from conjref.families.multivariate_normal import MultivariateNormal
from conjref.inputs.records import StructuredInputs
from conjref.model.parameters import Record, parameter
from conjref.model.structured import LONGEST_SWEPT, Column, Given, Structured
from conjref.numerics.drawing import Source
from conjref.quantities import BudgetRule, Quantity
from conjref.quantities.inputs import Setting
from conjref.routes import Found, gaussian
from conjref.routes.gaussian import Conditioning, Hidden, Observed, moments_found, standard_deviations
from conjref.structured import _linear_gaussian_cases as cases
from conjref.structured import _linear_gaussian_laws as laws

MOST_STEPS = 100_000
_MOST_CONFIRMED = 120  # states' and observations' numbers together


class Filtered(Record):
    """Each state, given the observations up to its own."""

    id = "filtered states"
    mean = parameter(Matrix("n", Vector("d")))
    covariance = parameter(Stack("n", PositiveSemidefinite("d")))


class Smoothed(Filtered):
    """Each state, given all the observations. Entry t of `cross_covariance` is Cov(state t + 1, state t)."""

    id = "smoothed states"
    cross_covariance = parameter(Stack("n - 1", Matrix("d", Vector("d"))), optional=True)


class Forecast(Record):
    """A future observation."""

    id = "forecast"
    mean = parameter(Vector("m"))
    covariance = parameter(PositiveDefinite("m"))


@dataclass(frozen=True)
class Step:
    """The model at one time. `transition` and `process` lead to it from the time before, which the first lacks."""

    transition: Dense | None
    process: Dense | None
    emission: Dense
    noise: Dense
    observation: Dense | None  # None if it is missing


@dataclass(frozen=True)
class Belief:
    mean: Dense
    covariance: Dense


@dataclass(frozen=True)
class Update:
    """What the filter works out at one step. With no observation, the last three are zero."""

    predicted: Belief  # of the state, before its observation
    expected: Belief  # of the observation
    filtered: Belief
    innovation: Dense
    precision: Dense  # of the innovation
    gain: Dense


def steps_of(inputs: StructuredInputs, ahead: int = 0) -> list[Step]:
    """The steps of the data, and so many more with no observation, which follow the matrices in `known`."""
    names = ("transitions", "process_covariances", "emissions", "noise_covariances")
    transitions, processes, emissions, noises = (inputs.column(name, Dense.of, ahead) for name in names)
    seen = zip(inputs.column("data", Dense.of), inputs.column("observed", lambda flag: flag != 0), strict=True)
    data = [y if is_observed else None for y, is_observed in seen] + [None] * ahead
    return list(map(Step, [None, *transitions], [None, *processes], emissions, noises, data))


def updates(prior: MultivariateNormal, steps: list[Step], carry: Carry) -> Iterator[Update]:
    """The Kalman filter. The prior is for the first state, so nothing is predicted before the first update."""
    m, P = Dense.of(prior.mean), Dense.of(prior.covariance)
    for t, step in enumerate(steps):
        F, Q, H, R, y = step.transition, step.process, step.emission, step.noise, step.observation
        if F and Q:
            m, P = F @ carry(t, m), (F @ carry(t, P) @ F.T + Q).symmetric()
        predicted, expected = Belief(m, P), Belief(H @ m, (H @ P @ H.T + R).symmetric())
        innovation = y - expected.mean if y else expected.mean.zero()
        precision = expected.covariance.inverse() if y else R.zero()
        K = P @ H.T @ precision
        m, P = m + K @ innovation, (P - K @ H @ P).symmetric()
        yield Update(predicted, expected, Belief(m, P), innovation, precision, K)


def smoothed(steps: list[Step], forward: list[Update], carry: Carry) -> tuple[list[Belief], list[Dense]]:
    """The states and their cross-covariances, by the backward pass of Bryson and Frazier.

    It equals that of Rauch, Tung and Striebel, but inverts no state's covariance, which may be singular. `r` and `N`
    are the gradient and the curvature, in a state, of the log density of the later observations.
    """
    states, crosses = [], []
    if forward:
        r, N = forward[0].filtered.mean.zero(), forward[0].filtered.covariance.zero()
    for t in reversed(range(len(steps))):
        update, F, H = forward[t], steps[t].transition, steps[t].emission
        m, P = update.filtered.mean, update.filtered.covariance
        states.append(Belief(m + P @ r, (P - P @ N @ P).symmetric()))
        if F:
            A = N.identity() - update.gain @ H
            r = H.T @ update.precision @ update.innovation + A.T @ r
            N = H.T @ update.precision @ H + A.T @ N @ A
            crosses.append((N.identity() - update.predicted.covariance @ N) @ F @ forward[t - 1].filtered.covariance)
            r, N = carry(t, F.T @ r), carry(t, F.T @ N @ F)
    return states[::-1], crosses[::-1]


def _filter(inputs: StructuredInputs) -> Filtered:
    def run(carry: Carry) -> Filtered:
        return Filtered(**_stacked([update.filtered for update in updates(inputs.prior, steps_of(inputs), carry)]))

    check_entries(inputs.n * inputs.known.transition.size)
    return recursion(run, inputs.n)


def _smoother(inputs: StructuredInputs) -> Smoothed:
    def run(carry: Carry) -> Smoothed:
        steps = steps_of(inputs)
        states, crosses = smoothed(steps, list(updates(inputs.prior, steps, carry)), carry)
        return Smoothed(**_stacked(states), cross_covariance=np.array([cross.array() for cross in crosses]))

    check_entries(inputs.n * inputs.known.transition.size)
    return recursion(run, inputs.n)


def _log_evidence(inputs: StructuredInputs) -> Number:
    """The sum of each observation's log density, given those before it."""

    def run(carry: Carry) -> Number:
        steps, total = steps_of(inputs), fn.number(0)
        for step, update in zip(steps, updates(inputs.prior, steps, carry), strict=True):
            if step.observation:
                v, S = update.innovation, update.expected.covariance.array()
                total -= (fn.log_2pi() * len(S) + fn.logdet(S) + (v.T @ update.precision @ v).item()) / 2
        return total

    return recursion(run, inputs.n)


def _forecast(inputs: StructuredInputs, steps: Number) -> Forecast:
    def run(carry: Carry) -> Forecast:
        *_, last = (update.expected for update in updates(inputs.prior, steps_of(inputs, fn.floor(steps)), carry))
        return Forecast(mean=last.mean.vector(), covariance=last.covariance.array())

    return recursion(run, inputs.n + fn.floor(steps))


def _stacked(beliefs: list[Belief]) -> dict[str, Array]:
    means, covariances = [b.mean.vector() for b in beliefs], [b.covariance.array() for b in beliefs]
    return {"mean": np.array(means), "covariance": np.array(covariances)}


# The routes. They take all the states as one normal vector, and use no recursion.


def _joint(inputs: StructuredInputs, length: int, seen: int) -> tuple[Hidden, list[Observed]]:
    """The first `length` states, each a linear map of the first state and the disturbances, and `seen` observations."""
    d, ahead = len(inputs.prior.mean), max(length - inputs.n, 0)
    if length * (d + len(inputs.known.emission)) > _MOST_CONFIRMED:
        raise gaussian.OutOfReach(f"the states and observations hold more than {_MOST_CONFIRMED} numbers")
    transitions, processes = (inputs.column(name, ahead=ahead) for name in ("transitions", "process_covariances"))
    own = np.eye(length * d, dtype=object).reshape(length, d, length * d)  # picks one time's part of a vector
    maps = [own[0]]
    for t in range(1, length):
        maps.append(transitions[t - 1] @ maps[-1] + own[t])
    whole, sources = np.concatenate(maps), block_diagonal(inputs.prior.covariance, *processes[: length - 1])
    columns = (inputs.column(name)[:seen] for name in ("emissions", "noise_covariances", "data", "observed"))
    rows = enumerate(zip(*columns, strict=True))
    observations = [Observed(H @ own[t], R, y) for t, (H, R, y, flag) in rows if flag != 0]
    return Hidden(whole[:, :d] @ inputs.prior.mean, whole @ sources @ whole.T), observations


def _states(inputs: StructuredInputs, condition: Conditioning, length: int, seen: int) -> tuple[Array, Array]:
    """The states' means, and their covariances by the two times and then the two coordinates."""
    found = condition(*_joint(inputs, length, seen))
    d = len(inputs.prior.mean)
    return found.mean.reshape(length, d), found.covariance.reshape(length, d, length, d).transpose(0, 2, 1, 3)


def _filter_route(inputs: StructuredInputs, condition: Conditioning) -> Found:
    parts = [_states(inputs, condition, t, t) for t in range(inputs.n, 0, -1)][::-1]
    return moments_found(np.array([m[-1] for m, _ in parts]), np.array([P[-1, -1] for _, P in parts]))


def _smoother_route(inputs: StructuredInputs, condition: Conditioning) -> Found:
    means, blocks = _states(inputs, condition, inputs.n, inputs.n)
    times = np.arange(inputs.n)
    spreads = standard_deviations(blocks[times, times])
    crosses = (blocks[times[1:], times[:-1]], spreads[1:, :, None] * spreads[:-1, None, :])
    return moments_found(means, blocks[times, times], crosses)


def _evidence_route(inputs: StructuredInputs, condition: Conditioning) -> Number:
    return condition(*_joint(inputs, max(inputs.n, 1), inputs.n)).log_evidence


def _forecast_route(inputs: StructuredInputs, condition: Conditioning, steps: Number) -> Found:
    means, blocks = _states(inputs, condition, inputs.n + fn.floor(steps), inputs.n)
    H, R = inputs.known.emission, inputs.known.noise_covariance
    return moments_found(H @ means[-1], H @ blocks[-1, -1] @ H.T + R)


_quantity = partial(Quantity, longest_case=LONGEST_SWEPT, cost=cases.cost)


class LinearGaussian(Structured):
    """A hidden state that moves linearly, and is seen through a linear map, each with normal noise."""

    id = "linear_gaussian"
    source = "Durbin and Koopman, Time Series Analysis by State Space Methods, 2nd edition, chapter 4"
    formulas = {
        "model": "x[1] ~ prior; x[t + 1] ~ MultivariateNormal(transition x[t], process_covariance); "
        "y[t] ~ MultivariateNormal(emission x[t], noise_covariance)"
    }

    prior = MultivariateNormal
    transition = parameter(Matrix("d", Vector("d")))
    process_covariance = parameter(PositiveSemidefinite("d"))
    emission = parameter(Matrix("m", Vector("d")))
    noise_covariance = parameter(PositiveDefinite("m"))
    columns = {
        "data": Column(Vector("m")),
        "transitions": Column(transition.domain, attrgetter("transition"), between=True),
        "process_covariances": Column(process_covariance.domain, attrgetter("process_covariance"), between=True),
        "emissions": Column(emission.domain, attrgetter("emission")),
        "noise_covariances": Column(noise_covariance.domain, attrgetter("noise_covariance")),
        "observed": Column(FLAG, lambda known: True),
    }
    mask = "observed"
    most_observations = MOST_STEPS

    quantities = (
        _quantity("filter", formula=_filter, route=_filter_route, returns=Filtered, budget=BudgetRule.FILTER),
        _quantity("smoother", formula=_smoother, route=_smoother_route, returns=Smoothed, budget=BudgetRule.SMOOTHER),
        _quantity(
            "log_evidence",
            formula=_log_evidence,
            route=_evidence_route,
            logarithmic=True,
            budget=BudgetRule.FILTER_EVIDENCE,
            gradient_in="prior",
        ),
        _quantity(
            "forecast",
            {"steps": Setting(Integers(1, MOST_STEPS), cases.steps_ahead)},
            formula=_forecast,
            route=_forecast_route,
            returns=Forecast,
            budget=BudgetRule.FORECAST,
        ),
    )
    methods = gaussian.METHODS
    scenarios, variations = cases.SCENARIOS, cases.VARIATIONS
    laws, mistakes = laws.LAWS, laws.MISTAKES
    rescale = staticmethod(cases.rescale)

    @classmethod
    def draw(cls, source: Source, sizes: dict[str, int], n: int, optional: Collection[str]) -> Given:
        return cases.draw(cls, source, sizes, n, optional)
