"""Operations on one distribution, each set against its route."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from conjref.arithmetic import Extended, bits_for, certify, fn, lift, working
from conjref.errors import NotCertified
from conjref.evaluation import compute, distribution
from conjref.inputs.reading import Inputs
from conjref.model import Family, Interval
from conjref.operations import Operation
from conjref.verify.averages import average_for, averaged
from conjref.verify.comparison import Comparison
from conjref.verify.measure import Measure, of_family
from conjref.verify.places import places_near
from conjref.verify.routes import marginal_logpdf, mode_near, quantile_near

Question = tuple[Operation, Inputs]  # with exact inputs


def claim(op: Operation, inputs: Inputs) -> Any:
    """An operation's closed form, through the very path that answers users."""
    return compute(op, lift(inputs))


def attempt(route: Callable[[], Any]) -> Any:
    """A route's value, or the error that kept it from one."""
    try:
        return route()
    except NotCertified as error:
        return error


def route_name(measure: Measure) -> str:
    return "sum" if measure.domain.discrete else "quadrature"


def compare(measure: Measure, questions: Sequence[Question]) -> Iterator[Comparison]:
    """Each question that has a route from the density. They ask about the one distribution that `measure` is."""
    by_average = []
    for op, inputs in questions:
        assert op.quantity
        member = distribution(op, lift(inputs))
        average = attempt(partial(average_for, op.quantity.name, measure, member, lift(inputs.get("other"))))
        if isinstance(average, NotCertified):
            yield _comparison(measure, op, inputs, average)
        elif average:
            by_average.append((op, inputs, average))
        else:
            yield from _pointwise(measure, op, inputs)
    if by_average:
        results = attempt(partial(averaged, measure, [average for _, _, average in by_average]))
        others = [lift(inputs["other"]) for _, inputs, _ in by_average if "other" in inputs]
        if isinstance(results, NotCertified) and others and isinstance(measure.domain, Interval):
            # The other density's peak may be far narrower than the nodes there, so end a piece at each peak.
            peaks = [m.whole.peak for m in (measure, of_family(others[0], measure.digits))]
            cut = replace(measure, breaks=[*measure.breaks, *map(fn.middle, peaks)])
            results = attempt(partial(averaged, cut, [average for _, _, average in by_average]))
        for i, (op, inputs, _) in enumerate(by_average):
            yield _comparison(measure, op, inputs, *([results] if isinstance(results, NotCertified) else results[i]))


def _comparison(
    measure: Measure, op: Operation, inputs: Inputs, found: Any, sizes: Any = 0, route: str = ""
) -> Comparison:
    name = op.id.partition(".")[2]
    return Comparison(
        name, route or route_name(measure), partial(claim, op, inputs), found, measure.digits, sizes, (op.id,)
    )


def _pointwise(measure: Measure, op: Operation, inputs: Inputs) -> Iterator[Comparison]:
    assert op.quantity
    name, own = op.quantity.name, [lift(inputs[name]) for name in op.own_inputs]
    row = partial(_comparison, measure, op, inputs)
    match name:
        case "logpdf":
            yield row(attempt(lambda: measure.logpdf(*own)), 1)
        case "pdf":
            yield row(attempt(lambda: fn.exp(measure.logpdf(*own))))
        case "cdf" | "sf":
            yield row(attempt(lambda: measure.tail(own[0], upper=name == "sf")))
        case "quantile":
            yield row(attempt(partial(_quantile, measure, op, inputs)))
        case "mode":
            with working(fn.bits + 2 * bits_for(measure.digits + 20)):
                mode = attempt(partial(claim, op, inputs))
                log_density = distribution(op, lift(inputs)).log_kernel
                found = (
                    mode if isinstance(mode, NotCertified) else attempt(partial(mode_near, log_density, measure, mode))
                )
            yield row(found, route="neighbouring points")
        case _ if name.startswith("marginal_"):
            yield from _marginal(measure, op, inputs, 0 if name in ("marginal_mean", "marginal_coefficients") else 1)


def _quantile(measure: Measure, op: Operation, inputs: Inputs) -> Any:
    """In a heavy tail x moves far more than the probability does, which takes that many more digits of the latter."""
    if fn.name == "arb":
        x = certify(partial(claim, op, inputs), measure.digits + 15).balls
    else:
        with working(fn.bits + 64):
            x = claim(op, inputs)
    q, spare = lift(inputs["q"]), 0
    if not measure.domain.discrete and not isinstance(x, Extended) and x != 0 and 0 < q < 1:
        log_leverage = float(fn.log(min(q, 1 - q) / abs(x)) - measure.log_kernel(x) + measure.whole.log_mass)
        spare = int(min(log_leverage, 70) / 2.3) if log_leverage > 0 else 0
    with working(fn.bits + bits_for(spare)):
        finer = replace(measure, digits=measure.digits + spare) if spare else measure
        return quantile_near(finer, q, x)


def _marginal(measure: Measure, op: Operation, inputs: Inputs, part: int) -> Iterator[Comparison]:
    """Two points of a density pin down more parameters than any formula could get wrong in step."""
    values = attempt(lambda: [x[part] for x in places_near(measure, 2)])

    def claimed() -> Any:
        marginal: Family = op.returns(**claim(op, inputs))  # type: ignore[misc]
        return [marginal.logpdf(lift(value)) for value in values]

    found = (
        values
        if isinstance(values, NotCertified)
        else attempt(lambda: [marginal_logpdf(measure, part, lift(v)) for v in values])
    )
    yield Comparison(op.id.partition(".")[2], "quadrature", claimed, found, measure.digits, 1, (op.id,))
