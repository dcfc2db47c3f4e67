"""Operations on one distribution or model, each set against the route that its quantity declares."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from conjref.arithmetic import RationalBalls, fn, lift, working
from conjref.errors import NotCertified
from conjref.evaluation import compute
from conjref.inputs.records import Inputs
from conjref.model import Family
from conjref.operations import Operation
from conjref.quantities import Chooser, Input, Quantity
from conjref.quantities.inputs import Asked, draw_own
from conjref.reading import read_own
from conjref.routes import Average, Density, Found, FromClaim, Verdict
from conjref.routes.averages import averaged
from conjref.routes.density import density_of
from conjref.verify.comparison import Comparison, attempt, shown, yes_or_no


@dataclass(frozen=True)
class Question:
    """An operation with exact inputs."""

    op: Operation
    inputs: Inputs

    @classmethod
    def chosen(cls, op: Operation, shared: Inputs, chooser: Chooser, dims: dict[str, int]) -> "Question":
        """With own inputs from a chooser. Raises InputError if it has none to offer."""
        kinds = op.takes(Input)
        given = draw_own(kinds, chooser)
        with working(fn.bits, RationalBalls):
            return cls(op, read_own(kinds, given, Asked(shared, op.stage, op.family, dict(dims))))

    @property
    def quantity(self) -> Quantity:
        assert self.op.quantity
        return self.op.quantity

    @property
    def name(self) -> str:
        return self.op.id.partition(".")[2]

    def claim(self) -> Any:
        """The closed form, through the very path that answers users."""
        return compute(self.op, lift(self.inputs))

    def route(self, density: Density) -> Any:
        """What the quantity's route returns, or the error that kept it from that. None if there is no route."""
        if self.quantity.route is None:
            return None
        priors = self.quantity.priors  # which a route can only hand to `JointDensity.under`
        given = {name: self.inputs.own[name] for name in self.op.own_inputs}
        own = [lift(x) if name == priors else _for_route(x, density.digits) for name, x in given.items()]
        return attempt(partial(self.quantity.route, density, *own))


def _for_route(value: Any, digits: int) -> Any:
    """Another distribution too is shown only as its density."""
    if isinstance(value, Family):
        return density_of(partial(lift, value), digits)
    return [_for_route(entry, digits) for entry in value] if isinstance(value, list) else lift(value)


def compare(
    density: Density, questions: Sequence[Question], affordable: Callable[[Average], bool] = lambda average: True
) -> Iterator[Comparison]:
    """Each question that has a route. They all ask about the one distribution or model that `density` is."""
    batches: dict[tuple[int, int], list[tuple[Question, Average]]] = defaultdict(list)
    for number, question in enumerate(questions):
        result = question.route(density)
        if isinstance(result, Average):
            if affordable(result):
                batches[result.order, number if result.apart else -1].append((question, result))
            continue
        if isinstance(result, FromClaim):
            result = attempt(partial(result.test, question.claim))
        if result is not None:
            yield comparison_of(question, result, density.route, density.digits)
    for batch in batches.values():
        results = attempt(partial(averaged, density, [average for _, average in batch]))
        for i, (question, _) in enumerate(batch):
            result = results if isinstance(results, NotCertified) else results[i]
            yield comparison_of(question, result, density.route, density.digits)


def comparison_of(question: Question, result: Any, route: str, digits: int) -> Comparison:
    covers = (question.op.id,)
    if isinstance(result, Verdict):
        return yes_or_no(question.name, result, covers)
    found = result if isinstance(result, Found) else Found(result)
    sizes = int(question.quantity.logarithmic) if found.sizes is None else found.sizes

    def claimed() -> Any:
        if found.closed_form:
            return found.closed_form(lift(question.inputs).distribution(question.op.stage))
        return question.claim()

    identity, route = found.identity or question.name, found.route or route
    return Comparison(identity, route, claimed, found.values, digits, sizes, covers, own=shown(question.inputs.own))
