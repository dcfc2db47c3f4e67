"""The nodes of an expression. Equal expressions are one object, so `is` and `==` compare their structure."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Sequence
from itertools import count
from typing import Any, TypeAlias, TypeVar

from flint import arb, fmpq

from conjref.arithmetic import Number
from conjref.symbolic.numbers import same
from conjref.symbolic.ranges import EVERYTHING, Range
from conjref.symbolic.work import spend

Formula: TypeAlias = Any  # an expression, or a number where no variable is left
N = TypeVar("N", bound="Node")

_NODE_WORK = 50
_serials = count()


class Node:
    """What every kind of node can do. `algebra.Expression` adds the operators."""

    args: tuple[Formula, ...] = ()
    free: frozenset[Any]  # the variables that it depends on
    smooth: bool  # nothing in it branches
    serial: int
    owner: Any  # its newest variable, which holds the table of nodes and takes it along when it goes
    _range: Range | None = None

    def rebuilt(self, change: Callable[[Formula], Formula]) -> Formula:
        """The same operation on changed arguments, simplified. An argument that is not needed is not asked for."""
        raise NotImplementedError

    def enclose(self, *ranges: Range) -> Range:
        """The values that it can take while its arguments are in these ranges."""
        return EVERYTHING

    @property
    def range(self) -> Range:
        """The values that it can take while every variable is within its bounds."""
        if self._range is None:
            spend(15 * len(self.args))
            self._range = self._whole_range()
        return self._range

    def _whole_range(self) -> Range:
        return self.enclose(*map(range_of, self.args))


def range_of(x: Formula) -> Range:
    return x.range if isinstance(x, Node) else Range.of(x)


def variables_of(x: Formula) -> frozenset[Any]:
    return x.free if isinstance(x, Node) else frozenset()


def next_serial() -> int:
    return next(_serials)


def interned(kind: type[N], args: Sequence[Formula], key: Hashable, *, smooth: bool = True, **fields: Any) -> N:
    """The one node of this kind with these arguments. `key` tells apart its constants, those in `args` included."""
    nodes = [arg for arg in args if isinstance(arg, Node)]
    spend(_NODE_WORK + 16 * len(nodes))
    owner = nodes[0].owner
    for arg in nodes:
        if arg.owner.serial > owner.serial:
            owner = arg.owner
    full_key = (kind, key, *[arg.serial for arg in nodes])
    if (node := owner.table.get(full_key)) is None:
        node = owner.table[full_key] = kind.__new__(kind)
        node.__dict__.update(fields)
        node.args, node.owner, node.serial = tuple(args), owner, next(_serials)
        node.free = nodes[0].free.union(*[arg.free for arg in nodes[1:]]) if len(nodes) > 1 else nodes[0].free
        node.smooth = smooth and all(arg.smooth for arg in nodes)
    return node


def walk(*roots: Formula) -> Iterator[Any]:
    """Each node once, after its arguments."""
    seen: set[Node] = set()
    stack = [(root, False) for root in reversed(roots)]
    while stack:
        node, ready = stack.pop()
        if ready:
            yield node
        elif isinstance(node, Node) and node not in seen:
            seen.add(node)
            stack.append((node, True))
            stack.extend((arg, False) for arg in reversed(node.args))


def affine_end(offset: Number, terms: Sequence[tuple[Number, Number]]) -> Number:
    """The offset plus each weight times a bound. None if a bound is. What cancels to its rounding is zero."""
    if any(bound is None for _, bound in terms):
        return None
    total = sum(weight * bound for weight, bound in terms)
    return fmpq(0) if isinstance(total + offset, arb) and same(total, -offset) else total + offset
