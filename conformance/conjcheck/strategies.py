"""Hypothesis strategies for any operation, derived from the declared domains and spread over magnitudes."""

from collections.abc import Callable, Collection
from dataclasses import replace
from typing import Any, Literal, NamedTuple

from hypothesis import reject
from hypothesis import strategies as st

from conjcheck.cases.case import Axis, Case, DType
from conjcheck.cases.generation.inputs import draw_inputs
from conjcheck.cases.generation.regimes import BENIGN, between
from conjcheck.cases.live import live_case
from conjcheck.cases.views import all_names
from conjref import catalogue
from conjref.errors import InputError, NotCertified, unknown
from conjref.numerics.drawing import Regime, Source
from conjref.operations import Operation, operation

Kind = Literal["benign", "stress"]

OCTAVES = {"float64": 59, "float32": 19}  # either side of 1
WAYS = ("benign", "benign", "benign", "magnitude", "mixed", "offset", "counts", "n", "shape")


class Ground(NamedTuple):
    """Where one example is drawn."""

    kind: Kind
    parameters: Regime = BENIGN
    observations: Regime = BENIGN
    repeat: int = 1
    axis: Axis | None = None
    at: float | None = None


def ground(way: str, power: int, dtype: DType) -> Ground:
    """Pushed about 2^power far in one way."""
    single, size = dtype == "float32", max(abs(power), 2)
    ordinary = Regime(bits=24 if single else 53, single=single)
    match way:
        case "magnitude":
            return Ground("stress", between(power - 1, power), ordinary, axis="magnitude", at=2.0**power)
        case "mixed":
            both = between(-size // 2, size // 2)
            return Ground("stress", both, both)
        case "offset":
            shifted = replace(ordinary, offset=2.0 ** (2 * size // 3))
            return Ground("stress", shifted, shifted, axis="offset", at=shifted.offset)
        case "counts":
            both = replace(ordinary, counts=(2 ** (size // 2), 2 ** (size // 2 + 1)))
            return Ground("stress", both, both)
        case "n":
            return Ground("stress", ordinary, ordinary, repeat=2 ** (size // 6))
        case "shape":  # other dimensions, with counts down to zero
            both = replace(ordinary, dimensions=(1, 5), counts=(0, 3), octaves=(-2, 3))
            return Ground("stress", both, both)
    return Ground("benign")


def grounds(kind: Kind | None = None, dtype: DType = "float64") -> st.SearchStrategy[Ground]:
    """Exponents are drawn, since drawing the numbers themselves would put nearly all of them in the top decade."""
    if kind not in (None, "benign", "stress"):
        raise unknown("kind", str(kind), ("benign", "stress"))
    choices = [way for way in WAYS if kind is None or (way == "benign") == (kind == "benign")]
    return st.builds(ground, st.sampled_from(choices), st.integers(1 - OCTAVES[dtype], OCTAVES[dtype]), st.just(dtype))


def inputs_on(
    op: Operation, where: Ground, source: Callable[[Regime], Source], n: int, optional: Collection[str]
) -> dict[str, Any]:
    """Raises InputError or NotCertified for a draw that is of no use."""
    drawn = draw_inputs(op, source(where.parameters), n, optional, source(where.observations))
    if where.repeat > 1 and op.of_pair and n and not op.subject.sequential:
        rows = [name for name in ("data", "weights", *op.subject.covariates()) if name in drawn]
        drawn |= {name: {"block": drawn[name], "repeat": where.repeat} for name in rows}
    return drawn


class _Drawn(Source):
    """Hypothesis makes every choice, so that it can shrink them."""

    def __init__(self, draw: st.DrawFn, regime: Regime) -> None:
        super().__init__("", regime)
        self._draw = draw

    def integer(self, low: int, high: int) -> int:
        return self._draw(st.integers(low, high))

    def mantissa(self) -> float:
        """With its bits reversed, a small choice is a short number: 1.5, 1.25, 1.75, 1.125 and so on."""
        width = self.regime.bits - 1
        choice = self.integer(1, 2**width - 1)
        for _ in range(len(self._seen) + 1):
            if (value := 1 + int(f"{choice:0{width}b}"[::-1], 2) / 2**width) not in self._seen:
                break
            choice = choice % (2**width - 1) + 1
        self._seen.add(value)
        return value


@st.composite
def _cases(
    draw: st.DrawFn, op: Operation, kind: Kind | None, dtype: DType, n: tuple[int, int], optional: Collection[str]
) -> Case:
    where = draw(grounds(kind, dtype))
    try:
        given = inputs_on(op, where, lambda regime: _Drawn(draw, regime), draw(st.integers(*n)), optional)
        case = live_case(op, given, where.kind)
    except (InputError, NotCertified):
        reject()
    if case is None or not case.suits(dtype):
        reject()
    return case


def cases(
    operation_id: str,
    *,
    kind: Kind | None = None,
    dtype: DType = "float64",
    n: tuple[int, int] = (2, 8),
    optional: Collection[str] = (),
) -> st.SearchStrategy[Case]:
    """Cases with `inputs` and the reference's `expected` value, for `conjcheck.judge`.

    `kind` keeps to benign or to stress inputs. `n` bounds the observations that are drawn. `optional` names inputs
    such as weights that every case is to have.
    """
    op = operation(operation_id)
    for name in optional:
        if name not in op.optional_inputs:
            raise unknown(f"optional input of {op.id}", name, op.optional_inputs)
    return _cases(op, kind, dtype, n, optional)


def inputs(operation_id: str, **choices: Any) -> st.SearchStrategy[dict[str, Any]]:
    """Valid inputs as plain numbers, lists and mappings, for `conjref.evaluate`. The keywords are those of `cases`."""
    return cases(operation_id, **choices).map(lambda case: case.inputs)


def parameters(family: str, *, kind: Kind | None = None, dtype: DType = "float64") -> st.SearchStrategy[dict[str, Any]]:
    """A family's parameters, under all their names."""
    if family not in catalogue.families():
        raise unknown("family", family, catalogue.families())
    op = operation(f"{family}.logpdf")
    return inputs(op.id, kind=kind, dtype=dtype).map(lambda given: all_names(op, given, "params"))
