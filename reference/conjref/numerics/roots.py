"""Roots of monotone equations, at any scale."""

from collections.abc import Callable
from contextlib import suppress

from conjref.arithmetic import Extended, Number, fn, unguarded, working
from conjref.errors import Imprecise, NotConverged

_GUARD_BITS = 48
_MAX_STEPS = 400
_ROUGH_BITS, _SLOW_BITS = (
    32,
    150,
)  # an equation that takes a quadrature is solved to the first, on the way past the second
_FAR = 1 << 16  # a logarithm this large eats the guard bits, so the search starts afresh from near the root


@unguarded
def positive_root(f: Callable[[Number], Number], guess: Number, *, spread: Number = 1, extra_bits: int = 0) -> Number:
    """The point of (0, inf) where `f` rises through zero, to the working precision.

    On Arb, the signs of `f` at the two ends of the result prove it, and any radii that `f` closes over widen it.

    spread: about how far the logarithm of `guess` is from that of the root.
    extra_bits: what `f` loses by cancellation or by being flat. It is called with that many more, and some to spare.
    """
    target = fn.bits
    with working(target + _GUARD_BITS + extra_bits + abs(fn.magnitude(fn.real(guess))).bit_length()):
        origin = fn.middle(fn.real(guess))

        def g(u: Number) -> Number:
            return f(fn.middle(origin * fn.exp(u)))

        quadratures, first = fn.quadratures, g(fn.real(0))
        if fn.quadratures > quadratures and target > _SLOW_BITS:  # so the long steps are far cheaper with few digits
            with suppress(Imprecise):
                with working(_ROUGH_BITS):
                    near = positive_root(f, origin, spread=spread, extra_bits=extra_bits)
                origin, spread = fn.middle(near), fn.real(2) ** -_ROUGH_BITS
                first = g(fn.real(0))
        u, doubt = _secant(g, first, fn.middle(fn.real(spread)), target, extra_bits)
        root = fn.middle(origin * fn.exp(u))
        far = abs(u) > _FAR
        if fn.name == "arb" and not far:
            root = _enclosed(f, root, fn.middle(doubt + fn.real(2) ** -(target + 2)))
    return positive_root(f, root, extra_bits=extra_bits) if far else +root


def _secant(
    g: Callable[[Number], Number], value: Number, spread: Number, target: int, extra_bits: int
) -> tuple[Number, Number]:
    """From a rising function's `value` at 0: its zero, and how far the radius of its values leaves that in doubt.

    Until the zero is bracketed the steps may grow only so fast; from then on, bisection replaces a poor one.
    """
    two = fn.real(2)
    near, tiny, tiny_product = two ** -(target // 4 + 8), two ** -(target + 24), two ** -(target + extra_bits + 16)
    u = fn.real(0)
    ends: dict[bool, Number] = {}
    last = None
    moves: list[Number] = []
    for _ in range(_MAX_STEPS + target):
        y = value if isinstance(value, Extended) else fn.middle(value)
        if not (y > 0 or y <= 0):
            raise Imprecise("an equation could not be evaluated")
        ends[y > 0] = u
        move: Number = None
        if last is not None and not isinstance(y, Extended) and (slope := (y - last) / moves[-1]) > 0:
            move = fn.middle(-y / slope)
            settled = abs(moves[-1]) < near and (abs(move) < tiny or abs(move * moves[-1]) < tiny_product)
            if settled or (abs(u) > _FAR and abs(move) * _FAR < abs(u)):
                low, high = fn.ends(value)
                return fn.middle(u + move), (high - low) / slope * 5 / 8
        if len(ends) == 2:
            if ends[True] - ends[False] < (tiny if abs(u) <= _FAR else abs(u) / _FAR):
                return u, tiny
            stalled = move is None or (len(moves) > 2 and abs(move) * 2 > abs(moves[-2]))
            if stalled or not ends[False] <= u + move <= ends[True]:
                move = (ends[False] + ends[True]) / 2 - u
        else:
            size = abs(move) if move is not None else 4 * abs(moves[-1]) if moves else spread
            move = min(size, 2 + u * u / 2) * (-1 if y > 0 else 1)
        # A step of nothing would leave no secant to judge the point by.
        following = fn.middle(u + (move if abs(move) > tiny / 2 else tiny / (-2 if y > 0 else 2)))
        moves.append(following - u)
        u, last = following, None if isinstance(y, Extended) else y
        value = g(u)
    raise NotConverged("no solution of an equation was found")


def _enclosed(f: Callable[[Number], Number], root: Number, margin: Number) -> Number:
    while margin < 1:
        low, high = fn.middle(root / (1 + margin)), fn.middle(root * (1 + margin))
        if f(low) < 0 < f(high):
            return fn.hull(low, high)
        margin *= 2 + max(0, -fn.magnitude(margin) - 64) ** 2
    raise Imprecise("the solution of an equation could not be enclosed")
