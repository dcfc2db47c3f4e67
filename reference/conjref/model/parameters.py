"""Named parameters with domains and alternative names, shared by families and pairs."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from types import SimpleNamespace
from typing import Any, ClassVar, Self

from flint import fmpq

from conjref.arithmetic import Number, exact_or_infinite, fn, guarded, map_numbers, show
from conjref.arithmetic.guard.boundary import Remembering
from conjref.domains import REAL, Domain, Integers, Interval, Size
from conjref.errors import FormulaError, InputError, unknown
from conjref.model.guarding import guard_formulas, guarded_rule
from conjref.model.registry import is_shipped
from conjref.numerics.drawing import Source, draw


@dataclass(frozen=True)
class Conversion:
    """How an alternative name's value follows from the first name's, and back. `back` keeps rationals rational."""

    forth: Callable[[Any], Any]
    back: Callable[[Any], Any]
    domain: Domain | None = None  # of the values under the alternative name, if it is not the parameter's own
    stored: bool = True  # otherwise results and fixtures leave the name out, and it is derived when they are read


RECIPROCAL = Conversion(lambda x: 1 / x, lambda x: 1 / x)
ROOT = Conversion(lambda x: fn.sqrt(x), lambda x: x * x)
INVERSE = Conversion(lambda x: fn.inverse(x), lambda x: fn.inverse(x))


def _logistic(logit: Number) -> Number:
    """A probability that knows its distance from 1, however small that is."""
    if logit == 0:
        return fn.number(1) / 2
    return fn.proportion(1 / (1 + fn.exp(-logit)), 1 / (1 + fn.exp(logit)))


LOGIT = Conversion(lambda p: fn.log(p) - fn.log(1 - p) if 2 * p != 1 else fn.number(0), _logistic, REAL, stored=False)


@dataclass(eq=False)
class Parameter:
    """A declared parameter. An instance holds it under any one name, and works out the others when they are read."""

    domain: Domain | Callable[[Any], Domain]
    fixed: bool = False
    default: int | None = None
    varies: str | None = None
    predictive_only: bool = False
    usually_whole: bool = False
    optional: bool = False
    name: str = ""
    aliases: dict[str, Conversion] = field(default_factory=dict)
    names: tuple[str, ...] = ()  # the first, then the alternatives

    @property
    def shape(self) -> tuple[Size, ...]:
        """A domain that depends on other parameters is a scalar's."""
        return self.domain.shape if isinstance(self.domain, Domain) else ()

    def domain_in(self, scope: Any) -> Domain:
        """The domain, given the dimensions and the earlier parameters as attributes of `scope`."""
        return self.domain if isinstance(self.domain, Domain) else self.domain(scope)

    @property
    def derived(self) -> tuple[str, ...]:
        """Its names that are not stored."""
        return tuple(name for name, conversion in self.aliases.items() if not conversion.stored)

    def domain_under(self, name: str) -> Domain | Callable[[Any], Domain]:
        """The domain of the values under one of its names."""
        return (self.aliases[name].domain if name in self.aliases else None) or self.domain

    def read(self, value: Any, dims: dict[str, int]) -> Any:
        """A caller's value, made exact. A domain that depends on other parameters refuses an infinity later."""
        may_be_infinite = isinstance(self.domain, Interval | Integers) and self.domain.infinity
        if isinstance(self.domain, Domain) and not may_be_infinite:
            return self.domain.read(value, dims)
        return exact_or_infinite(value)

    def __set_name__(self, owner: type, name: str) -> None:
        self.name, self.names = name, (name, *self.aliases)

    def __get__(self, record: Any, owner: type) -> Any:
        if record is None:
            return self
        held = vars(record)
        for name, conversion in self.aliases.items():
            if name in held:
                return held.setdefault(self.name, conversion.back(held[name]))
        if self.default is not None:
            return fn.number(self.default)
        raise InputError(f"{record.id} needs {' or '.join(f'known.{name}' for name in self.names)} to predict")


@dataclass(eq=False)
class _Alias:
    of: Parameter
    conversion: Conversion
    name: str = ""

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name
        self.of.aliases[name] = self.conversion
        self.of.names = (self.of.name, *self.of.aliases)

    def __get__(self, record: Any, owner: type) -> Any:
        if record is None:
            return self
        return vars(record).setdefault(self.name, self.conversion.forth(getattr(record, self.of.name)))


def parameter(
    domain: Domain | Callable[[Any], Domain],
    *,
    fixed: bool = False,
    default: int | None = None,
    varies: str | None = None,
    predictive_only: bool = False,
    usually_whole: bool = False,
    optional: bool = False,
) -> Any:
    """Declare a parameter of a family, or a known quantity of a pair.

    domain: a Domain; or, for a scalar, a function of a scope that has the dimensions, the earlier parameters and, on
        a pair, `prior`. For instance `lambda s: Interval(s.d - 1)`.
    fixed: in an exponential family, it belongs to h or T and not to eta.
    varies: on a pair, the name of the input that gives it observation by observation.
    predictive_only: on a pair, it describes the predicted observation, and other operations do without it.
    usually_whole: most libraries take only whole numbers for it, so two drawn values in three are whole.
    optional: in a result, an implementation may leave it out.
    """
    declared = domain if isinstance(domain, Domain) else guarded_rule(domain)
    return Parameter(declared, fixed, default, varies, predictive_only, usually_whole, optional)


def alias(of: Any, conversion: Conversion) -> Any:
    """Declare another name for a parameter. Its values have the same domain, unless the conversion has one."""
    return _Alias(of, replace(conversion, forth=guarded(conversion.forth), back=guarded(conversion.back)))


class naming:
    """In a `with` block, put an input's name in front of any complaint about it."""

    def __init__(self, name: str) -> None:
        self.name = name

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if isinstance(error, InputError):
            raise InputError(f"{self.name}: {error}") from None


class Record(Remembering):
    """Values for declared parameters. The constructor trusts its caller, a formula; `read` checks a user's input."""

    id: ClassVar[str] = ""
    parameters: ClassVar[dict[str, Parameter]] = {}

    def __init_subclass__(cls) -> None:
        own = {name: value for name, value in vars(cls).items() if isinstance(value, Parameter)}
        inherited = (vars(base).get("parameters", {}) for base in reversed(cls.__mro__[1:]))
        cls.parameters = {name: p for declared in (*inherited, own) for name, p in declared.items()}
        if not is_shipped(cls):
            guard_formulas(cls)

    def __init__(self, **values: Any) -> None:
        self.__dict__.update(values)
        self.given = values

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(f'{name}={show(value)}' for name, value in self.given.items())})"

    def map_numbers(self, change: Callable[[Number], Any]) -> Self:
        return type(self)(**{name: map_numbers(change, value) for name, value in self.given.items()})

    def replace(self, **values: Any) -> Self:
        """A copy with some parameters changed, under any of their names."""
        dropped = {name for p in self.parameters.values() if not values.keys().isdisjoint(p.names) for name in p.names}
        return type(self)(**{name: value for name, value in self.given.items() if name not in dropped}, **values)

    def values(self, *, all_names: bool = False) -> dict[str, Any]:
        """The parameters under their first names, or under every name that is stored or was given."""
        held = [
            p for p in self.parameters.values() if p.default is not None or not self.given.keys().isdisjoint(p.names)
        ]
        if not all_names:
            return {p.name: getattr(self, p.name) for p in held}
        return {
            name: getattr(self, name) for p in held for name in p.names if name in self.given or name not in p.derived
        }

    def dims(self) -> dict[str, int]:
        """The length of each named dimension."""
        return {
            size: length
            for p in self.parameters.values()
            for name in p.names
            if name in self.given and isinstance(p.domain, Domain) and p.domain.shape
            for size, length in zip(p.domain.shape, self.given[name].shape, strict=True)
            if isinstance(size, str)
        }

    def _missing(self, method: str) -> FormulaError:
        return FormulaError(f"the class {type(self).__name__} needs a method {method}")

    @classmethod
    def parameter_named(cls, name: str) -> Parameter:
        """The parameter that has this as one of its names."""
        return next(p for p in cls.parameters.values() if name in p.names)

    def domain_of(self, name: str, **scope: Any) -> Domain:
        """The domain of a parameter's values under one of its names. Call it with an arithmetic running."""
        domain = self.parameter_named(name).domain_under(name)
        if isinstance(domain, Domain):
            return domain
        return domain(SimpleNamespace(**self.dims() | scope | self.values(all_names=True)))

    def check(self) -> None:
        """Raise InputError if parameters that are each in their domain do not go together."""

    def validate(self) -> Self:
        """Raise InputError unless the values that a formula gave are in their domains."""
        self._require_domains(self.given, self.dims())
        self.check()
        return self

    @classmethod
    def _require_domains(cls, values: Mapping[str, Any], scope: Mapping[str, Any]) -> None:
        for p in cls.parameters.values():
            for name in p.names:
                if name in values:
                    rule = p.domain_under(name)
                    domain = rule if isinstance(rule, Domain) else rule(SimpleNamespace(**{**scope, **values}))
                    if not domain.contains(values[name]):
                        raise InputError(f"{name} must be {domain}, got {show(values[name])}")

    @classmethod
    def read(cls, given: Any, dims: dict[str, int] | None = None, **scope: Any) -> Self:
        """Exact, valid parameters from a mapping under any complete naming."""
        record = cls(**cls.read_some(given, cls.parameters, {} if dims is None else dims, **scope))
        record.check()
        return record

    @classmethod
    def read_some(
        cls, given: Any, wanted: Mapping[str, Parameter], dims: dict[str, int], **scope: Any
    ) -> dict[str, Any]:
        """Like `read`, for the `wanted` parameters only, as a mapping under the names that were given."""
        given = given.given if isinstance(given, cls) else given
        names = [name for p in wanted.values() for name in p.names]
        if not hasattr(given, "keys"):
            raise InputError(f"expected a mapping of {cls.id}'s parameters ({', '.join(wanted)})")
        for name in given.keys():  # noqa: SIM118  (a pandas Series iterates over its values)
            if name not in names:
                raise unknown(f"{cls.id} parameter", name, names)
        values = {}
        for p in wanted.values():
            present = tuple(filter(given.__contains__, p.names))
            if len(present) > 1:
                raise InputError(f"give only one of {' and '.join(present)}")
            if not present and p.default is None and not p.predictive_only:
                raise InputError(f"{' or '.join(p.names)} is missing")
            for name in present:
                try:
                    values[name] = p.read(given[name], dims)
                except InputError as error:
                    raise InputError(f"{name}: {error}") from None
        cls._require_domains(values, dims | scope)
        return values


def draw_parameters(
    parameters: Mapping[str, Parameter], source: Source, dims: dict[str, int], **scope: Any
) -> dict[str, Any]:
    """Values for declared parameters, under their first names. Those with a default are left out."""
    wanted = {name: p for name, p in parameters.items() if p.default is None}
    values = {name: draw(p.domain, source, dims) for name, p in wanted.items() if isinstance(p.domain, Domain)}
    for name, p in wanted.items():
        if name not in values:
            values[name] = draw(p.domain_in(SimpleNamespace(**dims | scope | values)), source, dims)
    for name, p in wanted.items():
        if p.usually_whole and source.integer(0, 2):
            values[name] = fmpq(values[name].ceil())
    return {name: values[name] for name in wanted}
