"""The recipes that make every subject's cases.

A recipe's id seeds its inputs and names its cases for ever. Add recipes under new ids; never change or reuse one.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Literal

from conjcheck.cases.case import Axis, Kind
from conjcheck.cases.generation import edits
from conjref.model.structured import Scenario
from conjref.numerics.drawing import Regime

BENIGN = Regime(single=True)
LEAST = 8  # benign cases, and stress cases, that an operation has with no optional input

# Of x. "unbalanced" has the wrong total, and "indefinite" is not positive definite.
PointPlace = Literal["bulk", "centre", "tail", "edge", "outside", "unbalanced", "indefinite"]
Place = PointPlace | Literal["same", "narrower", "close", "apart"]  # or of another distribution


@dataclass(frozen=True)
class Recipe:
    id: str
    regime: str
    targets: str
    parameters: Regime = BENIGN
    observations: Regime = BENIGN
    n: int = 4
    repeat: int = 1
    optional: Literal["weights", "covariates"] | None = None
    edit: Callable[[edits.Draft], None] | None = field(default=None, compare=False)
    place: Place = "bulk"
    side: int = 1
    depth: int = 0  # of a tail: how far the log density has fallen
    q: float | None = None  # for a quantile, in place of a place
    axis: Axis | None = None
    at: float | None = None
    # What the subject must have for the recipe to differ from others: a pair, a predictive, or a kind of draw.
    needs: str = ""
    # "all": every operation. "main": a family's, a pair's own and its predictive density, and others while they are
    # short of cases. "spare": only while an operation is short of cases.
    reach: Literal["all", "main", "spare"] = "main"
    scenario: Scenario | None = None  # a structured model's, which then draws all the inputs

    @property
    def kind(self) -> Kind:
        return self.id.partition("-")[0]  # type: ignore[return-value]


def between(low: int, high: int, **more: Any) -> Regime:
    """Positive numbers between these powers of two, and probabilities as far from an end."""
    reach = max(abs(low), abs(high))
    edge = (1, min(reach, 50)) if low < 0 < high else (min(max(1, reach - 2), 48), min(max(1, reach), 50))
    single = reach <= 20
    return Regime((low, high), edge=edge, bits=24 if single else 53, single=single, **more)


_ORDINARY = Regime(bits=53)  # benign in size, but with digits enough for every sum to round
_ORDINARY32 = Regime(bits=24, single=True)
_STRONG = replace(BENIGN, octaves=(3, 4))  # shapes and degrees of freedom at which the moments exist
_WEAK = replace(BENIGN, octaves=(-2, 1))


def _benign() -> list[Recipe]:
    def make(number: int, regime: str = "generic", targets: str = "wrong formula", **more: Any) -> Recipe:
        dimension = 2 + number % 2
        parameters = replace(more.pop("parameters", BENIGN), dimensions=(dimension, dimension))
        more = {"n": (3, 4, 5, 2, 7, 6)[number % 6], "reach": "all"} | more
        return Recipe(f"benign-{number:03}", regime, targets, parameters, **more)

    return [
        *(make(number) for number in range(1, 7)),
        *(make(number, parameters=_WEAK, observations=_WEAK) for number in (7, 8)),
        *(make(number, parameters=_STRONG if number % 3 else BENIGN, reach="spare") for number in range(9, 33)),
        *(
            make(100 + i, "no data", n=0, needs="predictive", parameters=BENIGN if i > 2 else _STRONG, reach=reach)
            for i, reach in enumerate(["all"] * 3 + ["main"] * 5, 1)
        ),
        *(
            make(first + i, regime, f"{regime} dropped", optional=optional, needs="pair", reach=reach)
            for first, regime, optional in ((200, "weights", "weights"), (300, "covariates", "covariates"))
            for i, reach in enumerate(("all", "main", "main"), 1)
        ),
        *(
            make(
                i,
                "no defaults",
                "default assumed",
                optional="covariates",
                edit=edits.without_defaults,
                needs="predictive",
            )
            for i in (311, 312)
        ),
    ]


def _stress(number: int, regime: str, targets: str, *regimes: Regime, **more: Any) -> Recipe:
    parameters, observations = (*regimes, _ORDINARY32 if regimes[0].single else _ORDINARY)[:2]
    return Recipe(f"stress-{number:03}", regime, targets, parameters, observations, **more)


def _magnitude(number: int, power: int, **more: Any) -> Recipe:
    regime = ("huge" if power > 0 else "tiny") + " parameters" + (", no data" if more.get("n") == 0 else "")
    targets = "cancellation or overflow" if power > 0 else "underflow or a lost small term"
    return _stress(number, regime, targets, between(power - 1, power), axis="magnitude", at=2.0**power, **more)


def _offset(number: int, power: int, regime: str = "large offset", **more: Any) -> Recipe:
    shifted = replace(_ORDINARY32 if power <= 12 else _ORDINARY, offset=2.0**power)
    more = {"axis": "offset", "at": 2.0**power, "needs": "real"} | more
    return _stress(number, regime, "one-pass sum of squares", shifted, shifted, **more)


def _long(number: int, n: int, **more: Any) -> Recipe:
    targets = "overflow or accumulated rounding"
    return _stress(number, "long data", targets, _ORDINARY32, n=5, repeat=n // 5, axis="n", at=n, needs="pair", **more)


def _tail(number: int, side: int, depth: int, q: float | None, parameters: Regime = _ORDINARY, **more: Any) -> Recipe:
    regime = "far upper tail" if side > 0 else "far lower tail"
    targets = "underflow, 1 - cdf, or a solver that stops short"
    return _stress(number, regime, targets, parameters, place="tail", side=side, depth=depth, q=q, **more)


def _ends(number: int, regime: str, targets: str, **placing: Any) -> Recipe:
    return _stress(number, regime, targets, replace(_ORDINARY32, **placing), needs="ends", reach="all")


def _far_ends(number: int, deviations: int, side: int, **more: Any) -> Recipe:
    regime, reach = "truncated far in a tail", (deviations * 0.9, deviations * 1.1)
    return _ends(number, regime, "underflow, or a difference of cdfs", deviations=reach, side=side, **more)


def _centre(number: int, power: int) -> Recipe:
    targets = "a series or continued fraction that stops short"
    more: dict[str, Any] = {"place": "centre", "q": 0.5, "axis": "magnitude", "at": 2.0**power}
    return _stress(number, "centre, huge parameters", targets, between(power - 1, power), **more)


def _counts(number: int, low: int, high: int, **more: Any) -> Recipe:
    regime = replace(_ORDINARY32 if high <= 2**20 else _ORDINARY, counts=(low, high))
    return _stress(number, "large counts", "integer overflow", regime, regime, needs="count", **more)


def _stresses() -> list[Recipe]:
    wide, wider, widest = between(-8, 8), between(-20, 24), between(-30, 30)
    far, modelled = replace(_ORDINARY, offset=2.0**30), edits.from_the_model
    prior_only: dict[str, Any] = {"n": 0, "needs": "predictive"}
    millions = replace(between(22, 23, counts=(5 * 10**6, 10**7)), edge=(1, 6))
    rival: dict[str, Any] = {"needs": "rival", "reach": "all"}
    unstable, singular = "unstable linear algebra", "null space dropped"
    spares = (5, -5, 7, -7, 4, 12, -4, 14, 6, -12, 8, -6, 16, -3, 9, -9, 11, -14, 5, 6, 7, 8, 9, 10)
    return [
        *(_magnitude(i, power, reach="all") for i, power in ((1, 10), (3, 30), (6, 59), (8, -20))),
        *(_magnitude(i, power) for i, power in ((2, 20), (4, 40), (5, 50), (7, -10), (9, -40), (10, -59))),
        _stress(11, "mixed magnitudes", "a lost small term", wide, wide),
        _stress(12, "mixed magnitudes", "a lost small term", wider, wider),
        _stress(13, "mixed magnitudes", "a lost small term", widest, widest),
        _stress(14, "huge data", "overflow", _ORDINARY, between(29, 30), needs="pair"),
        _stress(15, "tiny data", "underflow", _ORDINARY, between(-31, -30), needs="pair"),
        _counts(16, 50_000, 90_000),
        _counts(17, 2**32, 2**34, reach="all"),
        _counts(18, 200, 2_000),
        *(_offset(i, power) for i, power in ((21, 12), (22, 20), (24, 40))),
        _offset(23, 30, reach="all"),
        _stress(25, "data far from the prior", "one-pass sum of squares", _ORDINARY, far, needs="pair real"),
        _stress(26, "close fit at a large offset", "one-pass sum of squares", far, edit=modelled, needs="pair real"),
        _stress(27, "close fit to a sharp prior", "cancellation", between(29, 30), edit=modelled, needs="pair"),
        _long(31, 200),
        _long(32, 2_000, reach="all"),
        _long(33, 20_000),
        _offset(34, 26, "long data at a large offset", n=5, repeat=400, needs="pair real", axis=None, at=None),
        _tail(41, 1, 60, 1 - 2.0**-42, reach="all"),
        _tail(42, -1, 600, 1e-300, reach="all"),
        _tail(43, 1, 600, 1 - 2.0**-30),
        _tail(44, -1, 60, 1e-20),
        _tail(45, 1, 20_000, None),
        _tail(46, 1, 40, 1 - 2.0**-42, between(4, 26)),
        _tail(47, -1, 40, 2.0**-42, between(4, 26)),
        _tail(48, 1, 20, 1 - 2.0**-14, _ORDINARY32),
        _stress(51, "ill-conditioned matrix", unstable, replace(_ORDINARY32, thin=7), needs="matrix"),
        _stress(52, "ill-conditioned matrix", unstable, replace(_ORDINARY, thin=16), needs="matrix", reach="all"),
        _stress(53, "ill-conditioned design", unstable, _ORDINARY, n=6, edit=partial(edits.collinear, gap=2.0**-20)),
        _stress(54, "rank-deficient design", singular, _ORDINARY32, n=6, edit=edits.collinear, reach="all"),
        _stress(55, "more columns than rows", singular, replace(_ORDINARY, dimensions=(5, 5)), n=2, edit=edits.wide),
        *(_magnitude(i, power, reach="all", **prior_only) for i, power in ((61, 10), (62, 59))),
        *(_magnitude(i, power, **prior_only) for i, power in ((63, 20), (64, 30), (65, 40), (66, -10), (67, -30))),
        _tail(68, 1, 600, 1 - 2.0**-42, **prior_only),
        _offset(69, 30, "large offset, no data", n=0, needs="predictive real"),
        _stress(71, "uneven weights", "weights dropped", _ORDINARY, optional="weights", edit=edits.uneven_weights),
        _offset(72, 30, "weights at a large offset", optional="weights", needs="pair real", axis=None, at=None),
        _stress(73, "uneven covariates", "covariates dropped", wide, wide, optional="covariates", needs="pair"),
        *(_far_ends(i, deviations, 1) for i, deviations in ((401, 6), (402, 12), (403, 50), (404, 50))),
        *(_far_ends(i, deviations, -1, octaves=(12, 13)) for i, deviations in ((405, 12), (406, 50))),
        _ends(407, "truncated to a narrow interval", "cancellation", widths=(-12, -10)),
        *(_centre(i, power) for i, power in ((81, 13), (82, 20), (83, 24), (84, 30))),
        _stress(501, "large arms", "overflow, or a peak that is missed", millions, **rival),
        _stress(502, "large arms, nearly equal", "cancellation", millions, **rival | {"place": "close"}),
        _stress(503, "arms far apart", "1 less the opposite chance", between(8, 10), **rival | {"place": "apart"}),
        *(_magnitude(101 + i, power, reach="spare") for i, power in enumerate(spares)),
    ]


def _in_dimension(size: int) -> Regime:
    return replace(BENIGN, dimensions=(size, size))


def _boundaries() -> list[Recipe]:
    def make(number: int, regime: str, targets: str, parameters: Regime = BENIGN, **more: Any) -> Recipe:
        return Recipe(f"boundary-{number:03}", regime, targets, parameters, **more)

    def special(value: float, which: slice = slice(None)) -> dict[str, Any]:
        return {"n": 0, "edit": partial(edits.special, value=value, which=which)}

    def extreme(side: int) -> dict[str, Any]:
        return {"n": 0, "edit": partial(edits.closed_end, side=side)}

    zero, support, absent = "0 log 0", "missing support check", "a formula outside its range"
    first, last = slice(1), slice(-1, None)
    low: dict[str, Any] = {"place": "edge", "side": -1}
    high: dict[str, Any] = {"place": "edge", "side": 1}
    return [
        make(1, "no data", "division by n", n=0, needs="pair"),
        make(2, "one observation", "division by n - 1", n=1, needs="pair", reach="all"),
        make(3, "equal observations", "zero scatter", edit=edits.equal_observations, needs="pair"),
        make(4, "all zeros", zero, edit=partial(edits.extreme_observations, side=-1)),
        make(5, "all successes", zero, edit=partial(edits.extreme_observations, side=1)),
        make(6, "a zero weight", "weights dropped", optional="weights", edit=edits.zero_weight),
        make(11, "x at the lower edge", zero, q=0.0, reach="all", **low),
        make(12, "x at the upper edge", zero, q=1.0, reach="all", **high),
        make(13, "x below the support", support, place="outside", side=-1, reach="all"),
        make(14, "x above the support", support, place="outside", side=1, reach="all"),
        make(15, "no data, x below the support", support, n=0, place="outside", side=-1, needs="predictive"),
        make(16, "no data, x at the lower edge", zero, n=0, needs="predictive", **low),
        make(17, "other is the same", "a term that does not cancel", n=0, place="same", reach="all"),
        make(18, "other has a smaller support", support, place="narrower", reach="all"),
        make(21, "parameters of 1", "a special case", **special(1)),
        make(22, "parameters of 2", absent, **special(2)),
        make(23, "parameters of 1/2", absent, reach="all", **special(0.5)),
        make(24, "first parameter 1/2", absent, **special(0.5, first)),
        make(25, "last parameter 1/2", absent, **special(0.5, last)),
        make(26, "parameters of 3/2", absent, **special(1.5)),
        make(27, "first parameter 1, x at the lower edge", zero, **special(1, first), **low),
        make(28, "last parameter 1, x at the upper edge", zero, **special(1, last), **high),
        make(31, "a zero probability", zero, **extreme(-1)),
        make(32, "a probability of 1", zero, **extreme(1)),
        make(33, "a zero probability, x at the lower edge", zero, **extreme(-1), **low),
        make(34, "a zero probability, x at the upper edge", zero, **extreme(-1), **high),
        make(35, "a probability of 1, x at the lower edge", zero, **extreme(1), **low),
        make(36, "a probability of 1, x at the upper edge", zero, **extreme(1), **high),
        make(41, "dimension 1", "a squeezed axis", replace(BENIGN, dimensions=(1, 1)), needs="matrix", reach="all"),
        make(42, "dimension 10", "a fixed dimension", replace(BENIGN, dimensions=(10, 10)), n=3, needs="dimension"),
        make(43, "nearly singular matrix", "a cut-off or a jitter", replace(_ORDINARY, thin=30), needs="matrix"),
        make(61, "x sums to too much", support, place="unbalanced", side=1, reach="all"),
        make(62, "x sums to too little", support, place="unbalanced", side=-1),
        make(63, "x is an indefinite matrix", support, _in_dimension(2), place="indefinite", reach="all"),
        make(64, "x is indefinite, with a positive determinant", support, _in_dimension(3), place="indefinite"),
        make(51, "parameters midway", "a special case", edit=edits.halves, reach="spare"),
        make(52, "parameters of 5", "a special case", reach="spare", **special(5)),
    ]


RECIPES = (*_benign(), *_stresses(), *_boundaries())
