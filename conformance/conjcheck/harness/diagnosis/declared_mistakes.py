"""The results that a structured model's known mistakes would give."""

from functools import partial
from typing import Any

from conjcheck.cases.alignment import in_arrays
from conjcheck.cases.case import Plain
from conjref.evaluation import answer
from conjref.inputs.structured import in_lists
from conjref.model.structured import Given, Mistake, Result
from conjref.operations import Operation, sibling
from conjref.reading import read_inputs

_DIGITS = 17


def declared_for(op: Operation) -> list[Mistake]:
    mistakes = op.subject.mistakes if op.is_structured else ()
    return [mistake for mistake in mistakes if op.quantity and op.quantity.name in mistake.quantities]


def result_of(mistake: Mistake, op: Operation, inputs: Plain) -> Result:
    assert op.quantity
    return mistake.result(partial(_reference, op.subject), op.quantity.name, inputs)


def _reference(model: Any, quantity: str, given: Given) -> Result:
    op = sibling(model, quantity)
    value = answer(op, read_inputs(op, op.inputs_among(in_lists(given))), _DIGITS).floats()
    return in_arrays(op, value, value)
