"""The gradient of a quantity, worked out from the quantity's own closed form."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cache
from typing import Any, NoReturn

from flint import fmpq

from conjref.arithmetic import Extended, Number, fn, lift, map_numbers, numbers_in, working
from conjref.arithmetic.interface import Proportion
from conjref.domains import Domain, is_discrete
from conjref.inputs.records import Inputs
from conjref.model import Data
from conjref.model.parameters import Parameter, Record
from conjref.numerics.partials import Function, partials

POINT = "x"  # the one own input that a gradient has an entry for


def has_continuous_parameters(record: type[Record]) -> bool:
    """One whose domain depends on others is of their kind."""
    declared = [p.domain for p in record.parameters.values() if isinstance(p.domain, Domain)]
    return not all(map(is_discrete, declared))


def variables_of(record: Record) -> dict[str, tuple[Parameter, Domain]]:
    """The parameters that have derivatives, each by the name that it is held under. Counts have none."""
    held = {p.name: p for p in record.parameters.values() if p.default is not None}
    names = {name: p for p in record.parameters.values() for name in p.names if name in record.given}
    held = {name: p for name, p in held.items() if p not in names.values()} | names
    domains = {name: record.domain_of(name) for name in held}
    return {name: (p, domains[name]) for name, p in held.items() if not is_discrete(domains[name])}


class Gradient:
    """Of `formula(subject, *own)`, in the parameters of a family's member or of one `group` of a model's inputs.

    Every entry is UNDEFINED where the value is not finite.
    """

    def __init__(self, formula: Callable[..., Number], group: str, subject: Any, own: Mapping[str, Any]) -> None:
        self._formula, self._group = formula, group
        # A radius would swamp the differences.
        self._record: Record = map_numbers(_sharp, getattr(subject, group) if isinstance(subject, Inputs) else subject)
        self._subject, self._own = subject, map_numbers(_sharp, dict(own))
        self._lifted = cache(lambda bits: lift(subject))  # its data keeps its statistics
        self._centre = cache(lambda bits: self._value(lift(self._record)))
        others = subject.by_name().values() if isinstance(subject, Inputs) else ()
        sized = [self._record, self._own, *(value for value in others if not isinstance(value, Data))]
        self._size_bits = max(0, *(fn.magnitude(x) for x in numbers_in(sized) if not isinstance(x, Extended)))

    def slopes(self, *, all_names: bool = False) -> dict[str, Any]:
        """Under the first names. With `all_names`, under every name, and in `x` too unless that is a count."""
        found: dict[str, Any] = {}
        for held, (p, domain) in variables_of(self._record).items():
            names = p.names if all_names else (p.name,)
            if p.shape:
                found |= {name: self._in_parameter(name, domain) for name in names}
            else:
                slope = self._in_parameter(held, domain)
                found |= {name: slope if name == held else slope.per(self._rate(name, held, domain)) for name in names}
        if all_names and POINT in self._own and POINT not in found and not isinstance(self._subject, Inputs):
            support = self._subject.support()
            found |= {} if is_discrete(support) else {POINT: self._in_point(support)}
        return found

    def _value(self, record: Record, **changes: Any) -> Number:
        is_model = isinstance(self._subject, Inputs)
        subject = self._lifted(fn.bits).replace(**{self._group: record}) if is_model else record
        return self._formula(subject, *(lift(self._own) | changes).values())

    def _partials(self, value_at: Callable[[Any], Number], at: Any, domain: Domain, *, confined: bool) -> Any:
        is_constant = cache(lambda: _runs_without(value_at, at))
        function = Function(value_at, lambda: self._centre(fn.bits), self._size_bits, is_constant)
        return partials(function, at, domain, confined=confined)

    def _in_parameter(self, name: str, domain: Domain) -> Any:
        """Under a name that it is not held by, a matrix is rounded, and so is the centre of the differences."""
        if name not in self._record.given and self._record.given.keys() & self._record.parameter_named(name).names:
            renamed = self._record.replace(**{name: _finely(lambda: getattr(lift(self._record), name))})
            subject = self._subject.replace(**{self._group: renamed}) if isinstance(self._subject, Inputs) else renamed
            return Gradient(self._formula, self._group, subject, self._own)._in_parameter(name, domain)

        def value_at(value: Any) -> Number:
            return self._value(lift(self._record).replace(**{name: value}))

        return self._partials(value_at, getattr(self._record, name), domain, confined=True)

    def _in_point(self, support: Domain) -> Any:
        def value_at(x: Any) -> Number:
            return self._value(lift(self._record), **{POINT: x})

        return self._partials(value_at, self._own[POINT], support, confined=False)

    def _rate(self, name: str, held: str, domain: Domain) -> Number:
        """The derivative of a parameter under one name by the same under another."""

        def converted(value: Number) -> Number:
            other = getattr(lift(self._record).replace(**{held: value}), name)
            return -(1 - other) if near_one else other

        at, other = getattr(self._record, held), getattr(self._record, name)
        near_one = bool(2 * other > 1) and isinstance(other, Proportion)
        return partials(Function(converted, lambda: converted(at)), at, domain).value


def _sharp(x: Number) -> Number:
    return x if isinstance(x, fmpq | int | Extended) else fn.middle(x)


def _finely(convert: Callable[[], Any]) -> Any:
    with working(3 * fn.bits):
        return convert()


class _Unusable:
    """Stands in for a number, and stops any formula that uses it."""

    def _refuse(self, *other: Any) -> NoReturn:
        raise TypeError("the number is used")

    __eq__ = __ne__ = __bool__ = __hash__ = _refuse


def _runs_without(value_at: Callable[[Any], Number], at: Any) -> bool:
    """Whether a formula never uses a variable, as an entropy never uses a location. It saves a long search."""
    with suppress(Exception):
        return not isinstance(value_at(map_numbers(lambda _: _Unusable(), at)), _Unusable)
    return False
