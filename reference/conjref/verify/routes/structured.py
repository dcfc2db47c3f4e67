"""A structured model's formulas against each of the methods that it declares."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice
from typing import Any

from conjref.arithmetic import lift
from conjref.operations import operations_of
from conjref.reading import read_inputs
from conjref.routes.gaussian import OutOfReach
from conjref.verify.comparison import Comparison, attempt
from conjref.verify.points import StructuredPoint
from conjref.verify.routes.gradients import at_a_point
from conjref.verify.routes.questions import Question, comparison_of


def structured_routes(point: Any) -> Iterator[Comparison]:
    assert isinstance(point, StructuredPoint)
    for op in operations_of(point.subject).values():
        question = Question(op, read_inputs(op, op.inputs_among(point.given)))
        if op.gradient_of:
            yield from at_a_point([question], point.digits, structured_rows)
        else:
            yield from by_each_method(question, point.digits)


def structured_rows(questions: Sequence[Question], digits: int) -> Iterator[Comparison]:
    """By the first method that reaches each."""
    return (row for question in questions for row in islice(by_each_method(question, digits), 1))


def by_each_method(question: Question, digits: int) -> Iterator[Comparison]:
    """Those that reach these inputs. If none does, the reason is given as a route that found no value."""
    route, inputs = question.quantity.route, lift(question.inputs)
    if route is None:
        return
    own = [inputs.own[name] for name in question.op.own_inputs]
    results = {
        name: attempt(partial(route, inputs, partial(method, digits), *own))
        for name, method in question.op.subject.methods.items()
    }
    reached = {name: result for name, result in results.items() if not isinstance(result, OutOfReach)}
    for name, result in (reached or dict([next(iter(results.items()))])).items():
        yield comparison_of(question, result, name, digits)
