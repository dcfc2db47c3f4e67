"""A function's whole `accepts`, bound to the inputs of one operation."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from conjcheck.cases.accepts.rules import ANY, Declared, End, Rule, Sizes, read_rule
from conjcheck.cases.case import DType, Plain, Tree, block_of, count_of, flat
from conjcheck.cases.variants import ARMS, InputPath, changed, columns, dimensions_of, records_of, sizes_of, with_rows
from conjcheck.cases.views import all_names, expanded
from conjref.caching import cached_property
from conjref.domains import Domain
from conjref.errors import InputError, unknown
from conjref.model.parameters import Parameter, naming
from conjref.operations import Operation
from conjref.quantities import Rivals

LENGTH = "n"
_GENERIC_SIZES = ("d", "k")  # either also names the dimension of a subject that has only one


@dataclass(frozen=True)
class Accepts:
    """`rules` are by path, such as ("params", "df") or ("x",). A size is a path of one name too."""

    op: Operation
    rules: tuple[tuple[InputPath, Rule], ...] = ()
    declared: Mapping[str, Declared] = field(default_factory=dict, compare=False)  # the keys that apply, as written

    def __bool__(self) -> bool:
        return bool(self.rules)

    @cached_property
    def _by_path(self) -> dict[InputPath, Rule]:
        return dict(self.rules)

    def rule(self, *path: str) -> Rule:
        return self._by_path.get(path, ANY)

    def name_for(self, group: str, parameter: Parameter) -> str:
        """The name under which a case holds a parameter, so that the value under it is exact."""
        return next((name for name in parameter.names if (group, name) in self._by_path), parameter.name)

    def size_bounds(self, name: str, sizes: Sizes) -> tuple[float, float]:
        """An end that depends on a size that is not yet chosen is left out."""
        if (rule := self.rule(name)) is ANY:
            return rule.bounds(sizes)
        lows, highs = (tuple(end for end in ends if end.size in (None, *sizes)) for ends in (rule.lows, rule.highs))
        return Rule(lows, highs, frozenset(["integer"])).bounds(sizes)

    def holds(self, inputs: Plain) -> bool:
        if not self.rules:
            return True
        sizes = sizes_of(self.op, inputs)
        values = ((rule, self._value(inputs, path, sizes)) for path, rule in self.rules)
        return all(value is None or rule.holds(value, sizes) for rule, value in values)

    def fitted(self, inputs: Plain) -> Plain | None:
        """Inputs like these that are inside, or None. They may be invalid, which reading them shows."""
        if not self.rules:
            return inputs
        inputs = self._with_length(inputs)
        if (most_arms := self.size_bounds(ARMS, {})[1]) < math.inf:
            most_rivals = max(int(most_arms) - 1, 1)
            inputs = inputs | {name: inputs[name][:most_rivals] for name in self.op.takes(Rivals)}
        sizes = sizes_of(self.op, inputs)
        for path, rule in self.rules:
            if path[0] in inputs and (value := self._value(inputs, path, sizes)) is not None:
                if any(map(math.isnan, flat(value))):
                    return None
                inputs = self._with_value(inputs, path, rule.fitted(value, sizes))
        return inputs if self.holds(inputs) else None

    def narrowed_since(self, old: "Accepts") -> list[str]:
        """The keys under which something is refused that was taken before."""
        return [".".join(path) for path, rule in self.rules if not rule.allows_all_of(old.rule(*path))]

    def _value(self, inputs: Plain, path: InputPath, sizes: Sizes) -> Tree | None:
        """None if the case has no such input."""
        if len(path) == 1:
            return block_of(inputs.get(path[0], sizes.get(path[0])))
        group, name = path
        if group not in inputs:
            return None
        if isinstance(inputs[group], list):
            return [self._value({group: entry}, path, sizes) for entry in inputs[group]]
        if name in inputs[group]:
            return inputs[group][name]
        is_derived = any(name in p.derived for p in records_of(self.op)[group].values())
        return all_names(self.op, inputs, group).get(name, math.nan if is_derived else None)

    def _with_value(self, inputs: Plain, path: InputPath, value: Tree) -> Plain:
        if len(path) == 1:
            old = inputs[path[0]]
            return changed(inputs, path, old | {"block": value} if isinstance(old, dict) else value)
        group, name = path
        if isinstance(inputs[group], list):
            entries = zip(inputs[group], value, strict=True)
            return inputs | {group: [self._with_value({group: old}, path, new)[group] for old, new in entries]}
        names = next(p.names for p in records_of(self.op)[group].values() if name in p.names)
        renamed = {name if key in names else key: old for key, old in inputs[group].items()}
        return inputs | {group: renamed | {name: value}}

    def _with_length(self, inputs: Plain) -> Plain:
        n = count_of(inputs.get("data", ()))
        low, high = self.size_bounds(LENGTH, sizes_of(self.op, inputs))
        if not n or low <= n <= high or high < 1:
            return inputs
        rows = range(int(min(max(n, low), high)))
        full = {name: expanded(inputs[name]) for name in columns(self.op, inputs)}
        return with_rows(self.op, inputs | full, [i % n for i in rows])


def keys_of(op: Operation) -> dict[str, InputPath]:
    """Every key that `accepts` can have for an operation, with the path that it stands for."""
    records = records_of(op)
    keys: dict[str, InputPath] = {
        f"{group}.{name}": (group, name) for group in records for p in records[group].values() for name in p.names
    }
    keys |= {name: (name,) for name in (*op.inputs, *op.optional_inputs) if name not in records}
    keys |= {ARMS: (ARMS,)} if op.takes(Rivals) else {}
    dimensions = dimensions_of(op)
    if len(dimensions) == 1:
        keys |= dict.fromkeys(_GENERIC_SIZES, (dimensions[0],))
    return keys | {name: (name,) for name in (*dimensions, *([LENGTH] if "data" in op.inputs else []))}


def require_keys(declaration: Mapping[str, Declared], ops: Sequence[Operation]) -> None:
    """Raises InputError for a key that none of the operations has."""
    keys = {key: path for op in ops for key, path in keys_of(op).items()}
    for key in declaration:
        if key not in keys:
            raise unknown(f"key of accepts for {ops[0].id}", key, keys)


def read_accepts(op: Operation, *declarations: Mapping[str, Declared], dtype: DType = "float64") -> Accepts:
    """All of the declarations hold. Keys that are not this operation's are passed over: one may serve several."""
    keys, rules, applied = keys_of(op), dict[InputPath, Rule](), dict[str, Declared]()
    for key, declared in (item for declaration in declarations for item in declaration.items()):
        if key in keys:
            with naming(f"{op.id}: accepts {key}"):
                rule = _with_own_sizes(op, read_rule(declared, dtype), keys)
                _require_shape(op, keys[key], rule)
            rules[keys[key]] = rules.get(keys[key], ANY) & rule
            repeated = applied.get(key, declared) != declared
            applied[key] = [*_terms(applied[key]), *_terms(declared)] if repeated else declared
    return Accepts(op, tuple(sorted(rules.items(), key=lambda item: item[0])), applied)


def _terms(declared: Declared) -> list[float | str | dict[str, float | str]]:
    return declared if isinstance(declared, list) else [declared]


def _with_own_sizes(op: Operation, rule: Rule, keys: dict[str, InputPath]) -> Rule:
    def own(end: End) -> End:
        if end.size and keys.get(end.size, ("",))[0] not in dimensions_of(op):
            raise InputError(f"an end can name a dimension, and this operation has none called {end.size}")
        return End(end.offset, end.size and keys[end.size][0])

    return replace(rule, lows=tuple(map(own, rule.lows)), highs=tuple(map(own, rule.highs)))


def _require_shape(op: Operation, path: InputPath, rule: Rule) -> None:
    if not rule.is_diagonal:
        return
    declared = [p.domain for p in records_of(op).get(path[0], {}).values() if path[-1] in p.names]
    if not (declared and isinstance(declared[0], Domain) and len(declared[0].shape) == 2):
        raise InputError("only a parameter that is a matrix can be diagonal or isotropic")
    low, high = rule.bounds(dict.fromkeys(rule.sizes, 1))
    if "equal" in rule.words or low == high == 0:
        raise InputError('use "isotropic" alone for a multiple of the identity')
