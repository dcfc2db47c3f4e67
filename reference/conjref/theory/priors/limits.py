"""How a predictive approaches the likelihood as the data grow."""

from dataclasses import replace
from typing import Any

from conjref.arithmetic import UNDEFINED, Extended, Number, Value, exact, fn, lift, numbers_in
from conjref.errors import InputError
from conjref.limits import DEFAULT_DIGITS
from conjref.model import Data
from conjref.model.parameters import naming
from conjref.theory.subjects import Model, PairName, Update, reading

_SETTLED = 1e-6  # the most that a limit may still move when the data is doubled


def predictive_gap(pair: PairName, x: Any, times: Any, *, digits: int = DEFAULT_DIGITS, **inputs: Any) -> Value:
    """log p(x | the data `times` over) - log p(x | the data's maximum likelihood estimate). It falls as 1 / times."""
    model = Model(pair, inputs)
    if not has_limit(model.pair):
        raise InputError(f"{model.pair.id} needs a predictive, a prior with a mode, and data that can be weighted")
    with reading():
        outcomes = model.inputs.known.outcomes(model.inputs.prior)
        with naming("x"):
            point = outcomes.read(x, {})
            if not outcomes.contains(point):
                raise InputError(f"must be {outcomes}")
        if (count := exact(times)) <= 0 or model.inputs.data.n == 0:
            raise InputError("a limit needs some data, and times greater than 0")
    return model.certify(lambda update: gap(update, lift(point), lift(count)), digits)


def has_limit(pair: Any) -> bool:
    return bool(pair.predicts and pair.takes_weights and pair.prior.mode)


def gap(update: Update, x: Any, times: Number) -> Number:
    def belief(times: Number) -> Any:
        weights = [weight * times for weight in update.data.weighted()]
        data: Data = replace(update.data, weights=weights, repeat=1)
        return update.known.posterior(update.prior, data)

    # With so many copies of the data, the mode is their estimate to far more than the working precision.
    plenty = (times + 1) * fn.number(4) ** fn.bits
    limit, further = (_log_likelihood_at_mode(update, belief(copies), x) for copies in (plenty, 2 * plenty))
    if isinstance(limit, Extended) or abs(limit - further) > _SETTLED:
        raise InputError(
            "there is no finite limit: the likelihood at x vanishes or is unbounded at the data's estimate"
        )
    return update.known.predictive(belief(times)).logpdf(x) - fn.estimate(limit, 4 * (limit - further))


def _log_likelihood_at_mode(update: Update, belief: Any, x: Any) -> Number:
    theta = belief.mode()
    if any(entry is UNDEFINED for entry in numbers_in(theta)):
        raise InputError("the data have no single maximum likelihood estimate")
    return update.known.observation(theta).logpdf(x)
