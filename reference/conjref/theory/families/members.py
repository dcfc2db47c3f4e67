"""A stand-in member of a family, from which h, T and the support are read before the real member is known."""

from collections.abc import Callable, Mapping
from typing import Any

from conjref.arithmetic import lift
from conjref.errors import InputError
from conjref.limits import MAX_MATRIX
from conjref.model.parameters import draw_parameters
from conjref.numerics.drawing import Source


def stand_in(
    family: Any,
    fixed: Mapping[str, Any],
    measure: Callable[[Any], int],
    wanted: int,
    complaint: str,
    dims: Mapping[str, int] | None = None,
) -> Any:
    """The member whose `measure`, which grows with its dimension, is `wanted`. Call it with an arithmetic running."""
    shapes = [p.shape for p in family.parameters.values()]
    sizes = {size for shape in shapes for size in shape if isinstance(size, str)} - set(dims or ())
    for length in range(1, MAX_MATRIX + 1 if sizes else 2):
        drawn = draw_parameters(family.parameters, Source("stand-in"), {**dict.fromkeys(sizes, length), **(dims or {})})
        member = lift(family(**drawn).replace(**fixed))
        if (found := measure(member)) == wanted:
            return member
        if found > wanted:
            break
    raise InputError(complaint)
