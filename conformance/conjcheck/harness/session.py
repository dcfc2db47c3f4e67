"""A library that has been started, with the plan of what it is to be asked."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain
from types import TracebackType
from typing import Self

from msgspec.structs import replace

from conjcheck import __version__
from conjcheck.cases.case import Case
from conjcheck.cases.sweep.sweep import Sweep
from conjcheck.fixtures.build import build, cases_of
from conjcheck.fixtures.store import FixtureSet
from conjcheck.harness.adapter.arguments import request_for
from conjcheck.harness.adapter.capabilities import capabilities_of
from conjcheck.harness.adapter.declaration import Adapter
from conjcheck.harness.baseline.file import KnownOperation, read_baseline
from conjcheck.harness.baseline.gating import gated, new_failures
from conjcheck.harness.checks.findings import command_line
from conjcheck.harness.checks.fixed_cases import benign_cases, fixed_cases
from conjcheck.harness.checks.operation import Checker
from conjcheck.harness.checks.record import record_of
from conjcheck.harness.examiner import Examiner, name_of
from conjcheck.harness.results import Library, OperationResult, RunResults, Settings
from conjcheck.harness.settings import DEFAULT_EXAMPLES, Options
from conjcheck.harness.transport.shared_state import collecting_rarely
from conjcheck.harness.transport.sources import Source, load_here, source_of
from conjcheck.plugins import load_plugins, verify_own
from conjref.errors import InputError
from conjref.operations import Operation, matching, operations

_ROWS_TO_PROBE = 16  # of the sweep, where no fixture suits a distribution
_DRAWS_TO_PROBE = 2
_PROBES = 4  # cases on which a distribution object must lack a quantity, for it to be left out
_NAMED = 5  # operations, in a message


@dataclass(frozen=True)
class Plan:
    """The operations of this shard."""

    names: list[str]
    lost: Sequence[str] = ()  # those of the baseline that the adapter no longer has
    held_back: Sequence[str] = ()  # quantities of distribution objects that the baseline does not know


def _is_log_density(op: Operation) -> bool:
    return op.quantity is not None and op.quantity.no_density is not None and op.quantity.logarithmic


class Session:
    def __init__(self, source: Source, options: Options) -> None:
        self.source, self._options = source, options
        self.connection = source.connect(options)
        try:
            self._prepare()
        except BaseException:
            self.connection.close(gently=False)
            raise

    @classmethod
    def of(cls, target: Adapter | str | os.PathLike[str] | None, options: Options) -> Self:
        return cls(source_of(target, options), options)

    def _prepare(self) -> None:
        options = self._options
        load_plugins(options.plugins)
        self.baseline = read_baseline(options.baseline) if options.baseline else None
        pin = options.pin or (self.baseline.fixtures if self.baseline and not options.fixtures else None)
        self.fixtures = FixtureSet(options.fixtures, pin)
        self.pin = pin
        operations()  # while the library loads
        greeting = self.connection.greet()
        load_plugins(self.source.modules)
        if greeting.defines and options.isolate and self.source.target:
            load_here(self.source.target)  # the reference needs the user's own pairs too
        self.capabilities = capabilities_of(greeting)
        self.library = Library(greeting.name, greeting.version, greeting.dtype, greeting.language)
        if self.baseline and self.baseline.library != greeting.name:
            raise InputError(f"{options.baseline} is the baseline of {self.baseline.library}, not of {greeting.name}")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: object, traceback: TracebackType | None) -> None:
        self.close(gently=kind is None)

    def close(self, *, gently: bool = True) -> None:
        self.connection.close(gently=gently)

    def plan(self) -> Plan:
        """Raises InputError if something asked for cannot be checked, and NotCertified if a plugin does not verify."""
        plan = self._plan()
        asked = [self.capabilities[name] for name in plan.names]
        verify_own((each.op for each in asked), statistics=any(each.names("stats") for each in asked))
        return plan

    def _plan(self) -> Plan:
        options = self._options
        if options.case:
            return Plan(self._with_case(*options.case.partition("/")[::2]))
        known = self.baseline.operations if self.baseline else {}
        wanted = set(matching(options.only, operations()) if options.only else [*self.capabilities, *known])
        wanted -= set(matching(options.exclude, operations()))
        present = self._present([name for name in self.capabilities if name in wanted])
        held_back = [name for name in present if self._is_held_back(name)]
        names = [name for name in present if name not in held_back]
        lost = [name for name, entry in known.items() if name in wanted and name not in names and entry.answered]
        self._require_each_asked([*names, *lost])
        if options.fixtures and (lacking := [name for name in names if not self.fixtures.rows(name)]):
            more = f" and {len(lacking) - _NAMED} more" if len(lacking) > _NAMED else ""
            raise InputError(
                f"{options.fixtures} has no case of {', '.join(lacking[:_NAMED])}{more}; "
                "generate some, or leave the operations out with --only or --exclude"
            )
        index, count = options.shard or (1, 1)
        return Plan(names[index - 1 :: count], lost, held_back)

    def _require_each_asked(self, names: list[str]) -> None:
        options = self._options
        excluded = set(matching(options.exclude, operations()))
        for pattern in options.only:
            matched = set(matching([pattern], operations()))
            if matched.isdisjoint(names) and not matched <= excluded:
                nothing = "" if names else "nothing was checked: "
                raise InputError(
                    f"{nothing}{self.library.name} implements none of the operations asked for by {pattern}"
                )
        if not names:
            raise InputError("nothing was checked: the adapter implements none of the operations asked for")

    def _is_held_back(self, name: str) -> bool:
        """A gate gains no quantity that only a newer conjcheck knows, unless it is asked for by its id."""
        op, fixtures = self.capabilities[name].op, self.fixtures
        if not self.capabilities[name].frozen or name in self._options.only:
            return False
        if self.baseline:
            return name.rpartition(".")[2] not in self.baseline.quantities and name not in self.baseline.operations
        # Nor does a run on an older set of fixtures, or on a user's own that lacks the quantity.
        is_older = self._options.fixtures or fixtures.version < fixtures.manifest.version
        return bool(is_older and op.quantity and op.quantity.on_demand and not fixtures.rows(name))

    def _with_case(self, owner: str, case: str) -> list[str]:
        """`owner` is an operation; or a pair or family, since its operations share their cases' ids."""
        wanted = set(matching([owner], operations())) & set(matching(self._options.only or ["*"], operations()))
        if not (names := [name for name in self.capabilities if name in wanted]):
            raise InputError(f"{self.library.name} does not implement {owner}")
        if not case:
            raise InputError("a case is OPERATION/CASE, as a failure's reproduce line gives it")
        asked = {name: fixed_cases(self._examiner(name), self._fixtures(name)) for name in names if len(names) > 1}
        return self._present([name for name in asked if case in map(name_of, asked[name])]) or names[:1]

    def _present(self, names: list[str]) -> list[str]:
        """Without the quantities that a distribution turns out not to have, or that never have one right value.

        A distribution that can never be made is reported once, by its density, and not for each quantity.
        """
        found = {name: self._has(name) if self.capabilities[name].frozen else True for name in names}
        self.connection.forget_losses()
        unprobed = [name for name in names if found[name] is None]
        reported = [name for name in unprobed if self._stands_for_distribution(name, found)]
        return [name for name in names if found[name] or name in reported]

    def _stands_for_distribution(self, name: str, found: dict[str, bool | None]) -> bool:
        """Whether this quantity is the one that is reported for a distribution that could not be made."""
        known = self.baseline.operations if self.baseline else {}
        stem = name.rpartition(".")[0]
        siblings = [other for other in self.capabilities if other.rpartition(".")[0] == stem]
        if listed := [other for other in siblings if other in known]:
            return name in listed  # so that the choice does not depend on what else is selected
        unprobed = [other for other in siblings if other in found and found[other] is None]
        return name == min(unprobed, key=lambda other: not _is_log_density(self.capabilities[other].op))

    def _has(self, name: str) -> bool | None:
        """Whether a distribution object has the quantity. None if no such object could be made."""
        examiner, absences, calls = self._examiner(name), 0, 0
        capability = examiner.capability
        stored = () if name in self.fixtures.on_demand else self.fixtures.cases(name)  # those are slow to make
        suitable = (case.inputs for case in stored if case.suits(capability.dtype))
        drawn = Sweep(capability.demand, _ROWS_TO_PROBE, "benign", benign=True).unanswered()
        few_draws = {"size": capability.draws_in_a_call(_DRAWS_TO_PROBE)} if examiner.op.is_random else {}
        for inputs in filter(capability.takes, chain(suitable, drawn)):
            (reply,) = self.connection.ask([request_for(capability, inputs | few_draws)])
            if not reply.unbuilt and reply.kind != "absent":
                return bool(stored or benign_cases(examiner, capability.demand, 1))
            calls += 1
            absences += reply.kind == "absent"
            if absences >= _PROBES:
                break
        # With no call made, `accepts` has ruled out either every parameter or just the quantity's own inputs.
        is_ruled_out = not calls and bool(examiner.op.own_inputs)
        return False if absences or is_ruled_out else None

    @collecting_rarely()
    def check(self, name: str) -> OperationResult:
        options, examiner, fixtures = self._options, self._examiner(name), self._fixtures(name)
        cases = fixed_cases(examiner, fixtures)
        checker = Checker(examiner, cases, options.seed, python=not options.exec)
        if options.case:
            known, evidence = None, checker.reproduce(options.case.partition("/")[2], options.inputs, options.sweep)
        else:
            examples = DEFAULT_EXAMPLES if options.examples is None else options.examples
            known = self._known(name, fixtures + cases)
            evidence = checker.check(options.sweep, examples, thorough=options.thorough)
        command = self._command() + (["--seed", str(options.seed)] if options.seed and examiner.op.is_random else [])
        new_in: Callable[[OperationResult], list[str]] = (
            partial(new_failures, known=known, fail_on=options.fail_on) if known else lambda _: []
        )
        result = record_of(examiner, evidence, len(fixtures), command, new_in)
        if result.verdict == "unsupported" and not cases and self._makes_cases(name):
            uncertified = len(build([examiner.op], cross_check=False).uncertified)
            result = replace(result, uncertified=uncertified, declines_most=not uncertified)
        return gated(name, result, known, options.fail_on)

    def _known(self, name: str, cases: list[Case]) -> KnownOperation | None:
        """A fixture that has been withdrawn is no loss of the library's."""
        if not self.baseline or not (known := self.baseline.operations.get(name)):
            return None
        return replace(known, answered=" ".join(sorted(set(known.answered.split()) & set(map(name_of, cases)))))

    def results(self, found: dict[str, OperationResult], plan: Plan) -> RunResults:
        options = self._options
        shared = {name: getattr(options, name) for name in Settings.__struct_fields__ if name not in ("target", "pin")}
        return RunResults(
            library=self.library,
            versions={"conjcheck": __version__, "fixtures": str(self.fixtures.version)},
            seed=options.seed,
            settings=Settings(target=command_line(self.source.words), pin=self.pin, **shared),
            available=len(operations()),
            operations={name: found[name] for name in plan.names if name in found},
            lost=tuple(plan.lost),
            held_back=tuple(plan.held_back),
            unfinished=tuple(name for name in plan.names if name not in found),
        )

    def _examiner(self, name: str) -> Examiner:
        return Examiner(self.capabilities[name], self.capabilities, self.connection)

    def _fixtures(self, name: str) -> list[Case]:
        return self.fixtures.cases(name) or (cases_of(self.capabilities[name].op) if self._makes_cases(name) else [])

    def _makes_cases(self, name: str) -> bool:
        """Whether a pair, family or quantity with no fixtures gets cases made now. One added after a pin must not."""
        op, fixtures = self.capabilities[name].op, self.fixtures
        held_back = fixtures.version < fixtures.manifest.version and op.is_shipped
        listed = op.subject.id in fixtures.manifest.subjects
        listed = listed and (op.quantity is None or op.quantity.name in fixtures.quantities)
        return not (self._options.fixtures or held_back or listed)

    def _command(self) -> list[str]:
        options = self._options
        words = ["conjcheck", "run", *self.source.words]
        for plugin in options.plugins:
            words += ["--plugin", plugin]
        words += ["--fixtures", options.fixtures] if options.fixtures else []
        words += ["--timeout", f"{options.timeout:g}"] if options.timeout != Options().timeout else []
        return words + (["--fail-on", "fragile"] if options.fail_on == "fragile" else [])
