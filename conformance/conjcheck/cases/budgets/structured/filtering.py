"""The rounding of the standard forms of the Kalman filter and smoother: covariance, Joseph, information, square root.

An error is measured in the standard deviations of the state that it belongs to: a covariance P is off by `c` if the
error lies between -c P and c P. Neither an exact update nor an exact prediction can enlarge such an error, so the
roundings of all the steps just add up. They are independent, and are added in squares.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from conjcheck.cases.budgets.allowances import LOGARITHM_SIZE, PREDICTED_INFORMATION_LOSS
from conjcheck.cases.budgets.slopes import Floats
from conjcheck.cases.budgets.structured.normwise import Errors, NormwiseAnalysis, in_floats, roots
from conjref.arithmetic import lift
from conjref.arithmetic.recursions import Dense, from_middles
from conjref.caching import cached_property
from conjref.structured.linear_gaussian import Belief, Step, Update, smoothed, steps_of, updates

_LEAST_SHARE = 1e-14  # of its largest eigenvalue, below which a matrix's least may be zero
_LEAST_AREA = 1e-6  # share of a matrix's trace below which floats cannot tell its second eigenvalue


def _floats(matrix: Dense) -> Floats:
    return in_floats(matrix.array())


class Spread:
    """A covariance in floats, as the yardstick of errors."""

    def __init__(self, covariance: Dense) -> None:
        self.covariance, self.precision = _floats(covariance), _floats(covariance.inverse())
        self.sd, self.inverse_sd = roots(self.covariance), roots(self.precision)
        self.condition = self.measure(self.sd) ** 2  # after scaling its diagonal to 1

    def measure(self, sizes: Floats) -> float:
        """The length of a vector of independent errors of these sizes, in standard deviations."""
        return math.hypot(*(sizes * self.inverse_sd))


class Normal(Spread):
    def __init__(self, belief: Belief) -> None:
        super().__init__(belief.covariance)
        self.mean = in_floats(belief.mean.vector())


@dataclass(frozen=True)
class Drift:
    """The errors so far, in standard deviations. Each is a pair: that of the problem, and that of the worst form."""

    covariance: Floats
    mean: Floats
    surprise: float = 0.0  # the length of all the standardised innovations so far

    def plus(self, covariance: Any, mean: Any, surprise: float = 0.0) -> "Drift":
        """An error in the covariance misweighs the innovation, and so moves the mean."""
        moved = np.hypot(self.mean, self.covariance * surprise)
        return Drift(np.hypot(self.covariance, covariance), np.hypot(moved, mean), math.hypot(self.surprise, surprise))


@dataclass(frozen=True)
class FloatStep:
    """One step of the filter, in floats."""

    predicted: Normal
    expected: Normal
    filtered: Normal
    terms: Floats  # the sizes that are summed in the observation's standard deviations
    levels: Floats  # and in its innovation
    surprise: float
    before: Drift
    after: Drift


def _stages(steps: list[Step], forward: list[Update]) -> Iterator[FloatStep]:
    """Forms that never make P symmetric also gather an antisymmetric error, which no update damps: `unchecked`."""
    drift, last = Drift(np.zeros(2), np.zeros(2)), None
    unchecked = _floats(forward[0].predicted.covariance.zero())
    for step, update in zip(steps, forward, strict=True):
        predicted, expected, noise = Normal(update.predicted), Normal(update.expected), Spread(step.noise)
        filtered = Normal(update.filtered) if step.observation else predicted
        sizes, level, cancelled = predicted.sd, np.abs(predicted.mean), 0.0
        if last and step.transition and step.process:
            transition = _floats(step.transition)
            sizes = np.abs(transition) @ last.sd + roots(_floats(step.process))
            level = np.abs(transition) @ np.abs(last.mean)
            cancelled = _of_predicted_information(predicted, _floats(step.process))
            unchecked = transition @ unchecked @ transition.T
        unchecked = unchecked + np.diag(sizes**2)
        asymmetry = _area(filtered.precision @ unchecked)
        before = drift.plus(predicted.measure(sizes) ** 2, predicted.measure(level))
        before = before.plus([0, cancelled], [0, cancelled * predicted.measure(level)])
        before = Drift(
            np.maximum(before.covariance, [0, _area(predicted.precision @ unchecked)]), before.mean, before.surprise
        )
        emission = np.abs(_floats(step.emission))
        terms, levels, surprise, drift = emission @ predicted.sd + noise.sd, emission @ level, 0.0, before
        if step.observation:
            levels = levels + np.abs(_floats(step.observation)[:, 0])
            surprise = math.sqrt(abs(float((update.innovation.T @ update.precision @ update.innovation).item())))
            errors = _of_update(step, update, (predicted, expected, filtered, noise), terms, levels, surprise)
            drift = before.plus(*errors, surprise)
            drift = Drift(np.maximum(drift.covariance, [0, asymmetry]), drift.mean, drift.surprise)
        yield FloatStep(predicted, expected, filtered, terms, levels, surprise, before, drift)
        last = filtered


def _of_predicted_information(predicted: Normal, process: Floats) -> float:
    """A filter that never leaves the information form predicts by subtracting from the process noise's precision."""
    shares = np.linalg.eigvalsh(process / np.outer(predicted.sd, predicted.sd))
    is_singular = not shares[0] > shares[-1] * _LEAST_SHARE  # which that form cannot take
    return 0.0 if is_singular else min(1 / shares[0], PREDICTED_INFORMATION_LOSS)


def _of_update(
    step: Step, update: Update, normals: tuple[Normal, Normal, Normal, Spread], terms: Floats, levels: Floats, z: float
) -> tuple[Floats, Floats]:
    """What one update adds to the errors of the covariance and of the mean."""
    predicted, expected, filtered, noise = normals
    measure, gain, emission = filtered.measure, np.abs(_floats(update.gain)), _floats(step.emission)
    problem = noise.condition + filtered.condition + measure(gain @ np.abs(emission) @ filtered.sd)
    problem_mean = problem * z + measure(np.abs(filtered.mean) + gain @ levels)
    # The covariance form subtracts from the predicted covariance, with a gain that may come of an explicit inverse.
    loose_gain = np.abs(predicted.covariance @ emission.T) @ np.abs(expected.precision)
    subtracted = measure(predicted.sd + loose_gain @ terms)
    weighed = terms @ np.abs(expected.precision) @ np.abs(_floats(update.innovation)[:, 0])
    covariance_form = subtracted * measure(predicted.sd + gain @ terms)
    covariance_mean = measure(predicted.sd + gain @ terms) * weighed
    # The information form inverts three matrices, and multiplies the mean and the observation by those inverses.
    inverted = sum(spread.condition**1.5 for spread in (predicted, filtered, noise))
    information_mean = inverted * (z + measure(np.abs(predicted.mean) + np.abs(filtered.mean)) + noise.measure(levels))
    return np.array([problem, covariance_form + inverted]), np.array([problem_mean, covariance_mean + information_mean])


def _area(matrix: Floats) -> float:
    """About the geometric mean of the two largest eigenvalues, by which an antisymmetric matrix is stretched."""
    trace = np.trace(matrix)
    if len(matrix) == 1 or not trace < math.inf:
        return 0.0 if len(matrix) == 1 else math.inf
    share = matrix / trace
    return float(trace * math.sqrt(max((1 - np.sum(share * share.T)) / 2, _LEAST_AREA**2)))


def _of_normals(normals: list[Normal], drifts: list[Drift]) -> tuple[list[Any], list[Any], list[Any]]:
    """The scale and the two errors, of the means and then the covariances."""
    sds = np.array([normal.sd for normal in normals])
    squares = sds[:, :, None] * sds[:, None, :]
    means, covariances = np.array([d.mean for d in drifts]).T, np.array([d.covariance for d in drifts]).T
    problem, forms = ([sds * m[:, None], squares * c[:, None, None]] for m, c in zip(means, covariances, strict=True))
    return [sds, squares], problem, forms


class FilterAnalysis(NormwiseAnalysis):
    @cached_property
    def steps(self) -> list[Step]:
        ahead = sum(map(int, self.inputs.own.values()))
        return steps_of(self._lifted, ahead)

    @cached_property
    def _lifted(self) -> Any:
        return lift(self.inputs)

    @cached_property
    def forward(self) -> list[Update]:
        return list(updates(self._lifted.prior, self.steps, from_middles))

    @cached_property
    def stages(self) -> list[FloatStep]:
        return list(_stages(self.steps, self.forward))

    def analyse(self) -> Errors:
        return Errors(*_of_normals([s.filtered for s in self.stages], [s.after for s in self.stages]))


class SmootherAnalysis(FilterAnalysis):
    def analyse(self) -> Errors:
        states = list(map(Normal, smoothed(self.steps, self.forward, from_middles)[0]))
        surprise = self.stages[-1].after.surprise
        drifts = [self.stages[-1].after.plus(0, 0, surprise)]
        for t in reversed(range(len(states))):
            stage, state = self.stages[t], states[t]
            # The form of Durbin and Koopman subtracts P N P, where N is at most the inverse of the predicted P.
            sizes = np.abs(stage.predicted.covariance) @ stage.predicted.inverse_sd
            if t + 1 < len(states) and (transition := self.steps[t + 1].transition):
                # That of Rauch, Tung and Striebel has a gain, which may come of an explicit inverse.
                following = self.stages[t + 1].predicted
                gain = np.abs(stage.filtered.covariance @ _floats(transition).T) @ np.abs(following.precision)
                sizes, levels = (
                    sizes + gain @ following.sd,
                    gain @ (np.abs(following.mean) + np.abs(states[t + 1].mean)),
                )
            else:
                levels = np.zeros(len(sizes))
            covariance = np.array([state.condition, state.measure(sizes) ** 2])
            location = [state.measure(np.abs(state.mean)), state.measure(levels)]
            drifts.append(drifts[-1].plus(covariance, covariance * surprise + location))
        drifts = drifts[:0:-1]
        scale, problem, forms = _of_normals(states, drifts)
        crosses = scale[0][1:, :, None] * scale[0][:-1, None, :]
        errors = np.array([drift.covariance for drift in drifts[:-1]]).reshape(-1, 2).T[:, :, None, None]
        return Errors([*scale, crosses], [*problem, crosses * errors[0]], [*forms, crosses * errors[1]])


def _of_observation(stage: FloatStep) -> Drift:
    """The errors of the distribution that is predicted for a step's observation."""
    rounded = stage.expected.measure(stage.terms) ** 2
    return stage.before.plus([stage.expected.condition, rounded], stage.expected.measure(stage.levels))


class EvidenceAnalysis(FilterAnalysis):
    def analyse(self) -> Errors:
        errors, terms = [np.zeros(2)], 0.0
        for stage in (stage for stage, step in zip(self.stages, self.steps, strict=True) if step.observation):
            drift, z, normal = _of_observation(stage), stage.surprise, stage.expected
            errors.append(
                (drift.covariance + np.array([0, normal.condition**1.5])) * (len(normal.sd) + z * z) + drift.mean * z
            )
            terms += z * z + np.sum(LOGARITHM_SIZE + np.abs(np.log(normal.sd)))
        problem, forms = np.sum(errors, axis=0)
        return Errors([1.0 + self.size], [problem + terms], [forms + terms * math.sqrt(len(errors))])


class ForecastAnalysis(FilterAnalysis):
    def analyse(self) -> Errors:
        return Errors(*_of_normals([self.stages[-1].expected], [_of_observation(self.stages[-1])]))
