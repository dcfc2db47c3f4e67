"""Putting requests to an Adapter, in the library's own process."""

import copy
import sys
from collections.abc import Iterable, Mapping
from functools import cache
from inspect import Parameter
from typing import Any

import msgspec
import numpy as np

from conjcheck.harness.adapter.declaration import Adapter, Hook, Unsupported
from conjcheck.harness.adapter.distribution_objects import Absent, has_any_quantity, has_quantity, quantity_of
from conjcheck.harness.adapter.errors import BadAdapter, describe, printable
from conjcheck.harness.adapter.return_values import Malformed, reduced
from conjcheck.harness.messages import Greeting, Parameters, Reply, Request, Signature
from conjcheck.harness.transport.tracebacks import raised_at


class Server:
    def __init__(self, adapter: Adapter) -> None:
        self._adapter = adapter
        self._built = False
        self._parameters = cache(lambda role, name: adapter.hooks[role, name].parameters())

    def greeting(self) -> Greeting:
        adapter = self._adapter
        hooks: Any = {key: _signature(*key, hook) for key, hook in adapter.hooks.items()}
        dtype = getattr(adapter.dtype, "__name__", str(adapter.dtype)).rpartition(".")[2]
        return Greeting(
            name=str(adapter.name),
            version=adapter.version,
            dtype="float64" if dtype == "float" else dtype,
            language="python",
            hooks=hooks,
            defines=_defines_subjects(),
            shared=_signature("", adapter.name, Hook(lambda: None, adapter.options)),
        )

    def answer(self, request: Request) -> Reply:
        """Whatever the library does short of ending the process is a reply."""
        self._built = False
        reply = self._reply(request)
        return reply._replace(unbuilt=True) if request.frozen and not self._built else reply

    def _reply(self, request: Request) -> Reply:
        given = [request.inputs, request.start or {}, *request.updates]
        before = copy.deepcopy(given) if request.watch else given
        try:
            value = reduced(self._result(request))
        except (Unsupported, NotImplementedError) as refusal:
            if isinstance(refusal, Unsupported) or (request.frozen and not self._built):
                return Reply("declined", message=printable(str(refusal)) or "no reason given")
            return Reply("absent") if request.frozen else self._raised(refusal)
        except Absent:
            return Reply("absent")
        except Malformed as error:
            return Reply("malformed", message=str(error))
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            return self._raised(error)
        changes = (name for old, new in zip(before, given, strict=True) for name in _changed(old, new))
        return Reply("value", value, modified=next(changes, "") if request.watch else "")

    def _raised(self, error: BaseException) -> Reply:
        return Reply("raised", message=describe(error), raised_at=raised_at(error, self._adapter.files))

    def _result(self, request: Request) -> Any:
        inputs = dict(request.inputs)
        if request.start is not None:
            subject = request.operation.partition(".")[0]
            inputs["model"] = model = self._call("start", subject, request.start)
            for step, update in enumerate(request.updates):
                if len(request.updates) > 1 and (step or not request.cold):
                    self._warm(request, inputs)
                returned = self._call("update", subject, update, model)
                inputs["model"] = model = returned if isinstance(returned, type(model)) else model
        return self._ask(request, inputs)

    def _warm(self, request: Request, inputs: dict[str, Any]) -> None:
        """Fill whatever the object caches. It may have no answer yet, which is no fault."""
        try:
            self._ask(request, inputs)
        except Exception:
            return

    def _ask(self, request: Request, inputs: dict[str, Any]) -> Any:
        if not request.frozen:
            if request.twice:
                self._call("implements", request.operation, inputs)
            return self._call("implements", request.operation, inputs)
        distribution = self._call("distribution", request.operation.rpartition(".")[0], inputs)
        self._built = True
        try:
            return self._quantity(request, distribution, inputs)
        except Absent:
            if has_any_quantity(distribution):
                raise
        self._built = False
        found = "None" if distribution is None else f"a value of type {type(distribution).__name__}"
        raise Malformed(f"the function must return a distribution, but {found} has no method such as mean")

    def _quantity(self, request: Request, distribution: Any, inputs: dict[str, Any]) -> Any:
        name, _, quantity = request.operation.rpartition(".")
        own = {key: inputs[key] for key in request.own}
        if request.other:
            if "params" not in inputs or not has_quantity(distribution, quantity):
                raise Absent
            given = own[request.other]
            if isinstance(given, list):
                own[request.other] = [self._call("distribution", name, {"params": one}) for one in given]
            else:
                own[request.other] = self._call("distribution", name, {"params": given})
        if request.twice:
            quantity_of(distribution, quantity, own, request.batch)
        return quantity_of(distribution, quantity, own, request.batch)

    def _call(self, role: str, name: str, inputs: dict[str, Any], *model: Any) -> Any:
        positional = list(model)
        named: dict[str, Any] = {}
        for p in self._parameters(role, name)[len(model) :]:
            if p.kind is Parameter.VAR_KEYWORD:
                taken = {other.name for other in self._parameters(role, name)}
                named |= {key: value for key, value in inputs.items() if key not in taken}
            elif p.name in inputs and p.kind is Parameter.POSITIONAL_ONLY:
                positional.append(inputs[p.name])
            elif p.name in inputs:
                named[p.name] = inputs[p.name]
        return self._adapter.hooks[role, name].function(*positional, **named)


def _signature(role: str, name: str, hook: Hook) -> Signature:
    try:
        parameters = hook.parameters()[1:] if role == "update" else hook.parameters()  # its first is the model
        named = [p for p in parameters if p.kind not in (Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD)]
        takes_any = any(p.kind is Parameter.VAR_KEYWORD for p in parameters)
        fields = {
            "inputs": [p.name for p in named] + (["*"] if takes_any else []),
            "optional": [p.name for p in named if p.default is not Parameter.empty],
            "skip": hook.skip,
            "declaration": hook.declaration,
        }
        options = _plain(dict(hook.options))
        if isinstance(batched := options.get("broadcasts"), Iterable):
            options["broadcasts"] = [batched] if isinstance(batched, str) else list(batched)
        return msgspec.convert(options | fields, Signature)
    except (TypeError, ValueError, msgspec.ValidationError) as error:
        raise BadAdapter(f"{name}: {error}") from None


def _plain(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {key: _plain(entry) for key, entry in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    return value.item() if isinstance(value, np.generic) else value


def _defines_subjects() -> bool:
    if (registry := sys.modules.get("conjref.model.registry")) is None:
        return False
    return not all(map(registry.is_shipped, [*registry.FAMILIES.values(), *registry.PAIRS.values()]))


def _changed(before: dict[str, Any], after: dict[str, Any]) -> Iterable[str]:
    for name, value in before.items():
        if isinstance(value, Parameters):
            yield from (f"{name}.{entry}" for entry in _changed(vars(value), vars(after[name])))
        elif name not in after or not _same(value, after[name]):
            yield name


def _same(a: Any, b: Any) -> bool:
    if isinstance(a, Parameters):
        return not any(_changed(vars(a), vars(b)))
    if isinstance(a, tuple | list) and isinstance(b, tuple | list):
        return len(a) == len(b) and all(map(_same, a, b))
    try:
        return np.array_equal(a, b)
    except Exception:
        return False
