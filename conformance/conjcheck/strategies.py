"""Hypothesis strategies for any operation, derived from the declared domains and spread over magnitudes."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from functools import cache
from typing import Any, Literal, NamedTuple

from hypothesis import reject
from hypothesis import strategies as st

from conjcheck.cases.accepts.declaration import Accepts, read_accepts, require_keys
from conjcheck.cases.accepts.rules import Declared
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

_BASE = 64
_GOLDEN = 0x9E3779B97F4A7C15  # 2^64 over the golden ratio, whose multiples spread evenly


class Regimes(NamedTuple):
    """Where one example is drawn."""

    kind: Kind
    parameters: Regime = BENIGN
    observations: Regime = BENIGN
    repeat: int = 1
    axis: Axis | None = None
    at: float | None = None


def _regimes_for(way: str, power: int, dtype: DType) -> Regimes:
    """Pushed about 2^power far in one way."""
    single, size = dtype == "float32", max(abs(power), 2)
    ordinary = Regime(bits=24 if single else 53, single=single)
    match way:
        case "magnitude":
            return Regimes("stress", between(power - 1, power), ordinary, axis="magnitude", at=2.0**power)
        case "mixed":
            both = between(-size // 2, size // 2)
            return Regimes("stress", both, both)
        case "offset":
            shifted = replace(ordinary, offset=2.0 ** (2 * size // 3))
            return Regimes("stress", shifted, shifted, axis="offset", at=shifted.offset)
        case "counts":
            both = replace(ordinary, counts=(2 ** (size // 2), 2 ** (size // 2 + 1)))
            return Regimes("stress", both, both)
        case "n":
            return Regimes("stress", ordinary, ordinary, repeat=2 ** (size // 6))
        case "shape":  # other dimensions, with counts down to zero
            both = replace(ordinary, dimensions=(1, 5), counts=(0, 3), octaves=(-2, 3))
            return Regimes("stress", both, both)
    return Regimes("benign")


@cache
def regimes(kind: Kind | None = None, dtype: DType = "float64") -> st.SearchStrategy[Regimes]:
    """Exponents are drawn, since drawing the numbers themselves would put nearly all of them in the top decade."""
    if kind not in (None, "benign", "stress"):
        raise unknown("kind", str(kind), ("benign", "stress"))
    choices = [way for way in WAYS if kind is None or (way == "benign") == (kind == "benign")]
    return st.builds(
        _regimes_for, st.sampled_from(choices), st.integers(1 - OCTAVES[dtype], OCTAVES[dtype]), st.just(dtype)
    )


def _inputs_in(
    op: Operation, where: Regimes, source: Callable[[Regime], Source], n: int, optional: Collection[str]
) -> dict[str, Any]:
    """Raises InputError or NotCertified for a draw that is of no use."""
    drawn = draw_inputs(op, source(where.parameters), n, optional, source(where.observations))
    if where.repeat > 1 and op.of_pair and n and not op.subject.sequential:
        rows = [name for name in ("data", "weights", *op.subject.covariates()) if name in drawn]
        drawn |= {name: {"block": drawn[name], "repeat": where.repeat} for name in rows}
    return drawn


class _Drawn(Source):
    """Hypothesis makes every choice, so that it can climb and shrink them.

    It is asked only for numbers below 100. Into wider ranges it mixes the constants of whichever modules are loaded,
    and then the examples would depend on what else a process has done.
    """

    def __init__(self, draw: st.DrawFn, regime: Regime, accepts: Accepts) -> None:
        super().__init__("", regime)
        self._draw, self._accepts = draw, accepts
        self._sizes: dict[str, int] = {}

    def integer(self, low: int, high: int) -> int:
        """One digit places it in the range. A second, unless it is zero, stands for all the later digits."""
        count = high - low + 1
        if count <= _BASE:
            return low + self._draw(_below(count)) if count > 1 else low
        first, rest = self._draw(_below(_BASE)), self._draw(_below(_BASE))
        return low + ((first << 64) + rest * _GOLDEN % 2**64) * count // (_BASE << 64)

    def dimension(self, name: str) -> int:
        low, high = self._accepts.size_bounds(name, self._sizes)
        self._sizes[name] = int(min(max(super().dimension(name), low), high))
        return self._sizes[name]

    def mantissa(self) -> float:
        """With its first bits reversed, a small choice is a short number: 1.5, 1.25, 1.75, 1.125 and so on."""
        later = 2 ** (self.regime.bits - 1) // _BASE
        first, rest = divmod(self.integer(0, _BASE * later - 1), later)
        for step in range(1, len(self._seen) + 3):
            value = 1 + (int(f"{(first + step) % _BASE:06b}"[::-1], 2) + rest / later) / _BASE
            if value > 1 and value not in self._seen:
                break
        self._seen.add(value)
        return value if value > 1 else 1.5


@cache
def _below(count: int) -> st.SearchStrategy[int]:
    return st.integers(0, count - 1)


@st.composite
def _cases(
    draw: st.DrawFn, accepts: Accepts, kind: Kind | None, dtype: DType, n: tuple[int, int], optional: Collection[str]
) -> Case:
    op, where = accepts.op, draw(regimes(kind, dtype))
    rows = _Drawn(draw, BENIGN, accepts).integer(*n) if "data" in op.inputs else 0
    try:
        given = _inputs_in(op, where, lambda regime: _Drawn(draw, regime, accepts), rows, optional)
        fitted = accepts.fitted(given)
        case = fitted and live_case(op, fitted, where.kind if fitted == given else "stress")
    except (InputError, NotCertified):
        reject()
    if not case or not case.suits(dtype):
        reject()
    return replace(case, axis=where.axis, at=where.at)


def cases(
    operation_id: str,
    *,
    kind: Kind | None = None,
    dtype: DType = "float64",
    n: tuple[int, int] = (2, 8),
    optional: Collection[str] = (),
    accepts: Mapping[str, Declared] | None = None,
) -> st.SearchStrategy[Case]:
    """Cases with `inputs` and the reference's `expected` value, for `conjcheck.judge`.

    `kind` keeps to benign or to stress inputs. `n` bounds the observations that are drawn. `optional` names inputs
    such as weights that every case is to have. `accepts` keeps to inputs as an adapter's declaration does.
    """
    op = operation(operation_id)
    for name in optional:
        if name not in op.optional_inputs:
            raise unknown(f"optional input of {op.id}", name, op.optional_inputs)
    require_keys(accepts or {}, [op])
    return _cases(read_accepts(op, accepts or {}, dtype=dtype), kind, dtype, n, optional)


def inputs(operation_id: str, **choices: Any) -> st.SearchStrategy[dict[str, Any]]:
    """Valid inputs as plain numbers, lists and mappings, for `conjref.evaluate`. The keywords are those of `cases`."""
    return cases(operation_id, **choices).map(lambda case: case.inputs)


def parameters(family: str, *, kind: Kind | None = None, dtype: DType = "float64") -> st.SearchStrategy[dict[str, Any]]:
    """A family's parameters, under all their names."""
    if family not in catalogue.families():
        raise unknown("family", family, catalogue.families())
    op = operation(f"{family}.logpdf")
    return inputs(op.id, kind=kind, dtype=dtype).map(lambda given: all_names(op, given, "params"))
