"""A library that has been started, with the plan of what it is to be asked."""

import os
from collections.abc import Sequence
from types import TracebackType
from typing import Self

from msgspec.structs import replace

from conjcheck import __version__
from conjcheck.cases.case import Case
from conjcheck.fixtures.build import build, cases_of
from conjcheck.fixtures.store import FixtureSet
from conjcheck.harness.adapter.arguments import request_for
from conjcheck.harness.adapter.capabilities import offers_of
from conjcheck.harness.adapter.declaration import Adapter
from conjcheck.harness.baseline import gated, read_baseline
from conjcheck.harness.checks.examiner import Examiner, name_of
from conjcheck.harness.checks.findings import command_line
from conjcheck.harness.checks.operation import Checker
from conjcheck.harness.results import Library, OperationResult, RunResults, Settings
from conjcheck.harness.settings import Options
from conjcheck.harness.transport.sources import Source, load_here, source_of
from conjcheck.plugins import load_plugins
from conjref.errors import InputError
from conjref.operations import matching, operations

DEFAULT_EXAMPLES = 1_000  # in all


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
        self.offers = offers_of(greeting)
        self.library = Library(greeting.name, greeting.version, greeting.dtype, greeting.language)
        if self.baseline and self.baseline.library != greeting.name:
            raise InputError(f"{options.baseline} is the baseline of {self.baseline.library}, not of {greeting.name}")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: object, traceback: TracebackType | None) -> None:
        self.close(gently=kind is None)

    def close(self, *, gently: bool = True) -> None:
        self.connection.close(gently=gently)

    def chosen(self) -> tuple[list[str], list[str]]:
        """The operations to check, and those of the baseline that the adapter no longer has."""
        options = self._options
        if options.case:
            return self._with_case(*options.case.partition("/")[::2]), []
        known = list(self.baseline.operations) if self.baseline else []
        wanted = set(matching(options.only, operations()) if options.only else [*self.offers, *known])
        names = self._present([name for name in self.offers if name in wanted])
        return names, [name for name in known if name in wanted and name not in names]

    def _with_case(self, owner: str, case: str) -> list[str]:
        """`owner` is an operation; or a pair or family, since its operations share their cases' ids."""
        wanted = set(matching([owner], operations())) & set(matching(self._options.only or ["*"], operations()))
        if not (names := [name for name in self.offers if name in wanted]):
            raise InputError(f"{self.library.name} does not implement {owner}")
        if not case:
            raise InputError("a case is OPERATION/CASE, as a failure's reproduce line gives it")
        asked = {name: filter(self._examiner(name).can_ask, self._cases(name)) for name in names}
        return self._present([name for name in names if case in map(name_of, asked[name])]) or names[:1]

    def _present(self, names: list[str]) -> list[str]:
        """Without the quantities that a distribution turns out not to have, or that never have one right value.

        A distribution that can never be made is reported once, and not for each quantity that it might have had.
        """
        found = {name: self._has(name) if self.offers[name].frozen else True for name in names}
        self.connection.forgive()
        unknown = sorted((name for name in names if found[name] is None), key=lambda name: name.endswith(".logpdf"))
        once = {name.rpartition(".")[0]: name for name in unknown}.values()
        return [name for name in names if found[name] or name in once]

    def _has(self, name: str) -> bool | None:
        cases = list(filter(self._examiner(name).can_ask, self._cases(name)))
        for case in cases:
            inputs = case.inputs | {"size": 2} if "size" in case.inputs else case.inputs
            (reply,) = self.connection.ask([request_for(self.offers[name], inputs)])
            if not reply.unbuilt:
                return reply.kind != "absent"
        return None if cases else False

    def share(self, names: list[str]) -> list[str]:
        index, count = self._options.shard or (1, 1)
        return names[index - 1 :: count]

    def examples_each(self, names: list[str]) -> int:
        searched = sum(not name.endswith(".sample") for name in names)
        return (
            max(1, round(DEFAULT_EXAMPLES / max(searched, 1)))
            if self._options.examples is None
            else self._options.examples
        )

    def check(self, name: str, examples: int) -> OperationResult:
        options = self._options
        cases = self._cases(name)
        checker = Checker(
            self._examiner(name), cases, seed=options.seed, python=not options.exec, command=self._command()
        )
        case = options.case.partition("/")[2] if options.case else ""
        entry = self.baseline.operations.get(name) if self.baseline and not case else None
        thorough = options.thorough or bool(entry and entry.thorough)
        result = checker.reproduce(case, options.inputs) if case else checker.check(examples, thorough=thorough)
        if not cases and self._makes_cases(name):
            result = replace(result, uncertified=len(build([self.offers[name].op], cross_check=False).uncertified))
        if entry:  # a fixture that has been withdrawn is no loss of the library's
            entry = replace(entry, answered=" ".join(sorted(set(entry.answered.split()) & set(map(name_of, cases)))))
        return gated(result, entry, options.fail_on)

    def results(self, found: dict[str, OperationResult], lost: Sequence[str] = ()) -> RunResults:
        options, names = self._options, ("only", "case", "examples", "fail_on", "baseline", "fixtures", "shard")
        shared = {name: getattr(options, name) for name in names}
        return RunResults(
            library=self.library,
            versions={"conjcheck": __version__, "fixtures": str(self.fixtures.version)},
            seed=options.seed,
            settings=Settings(target=command_line(self.source.words), pin=self.pin, **shared),
            available=len(operations()),
            operations=found,
            lost=tuple(lost),
        )

    def _examiner(self, name: str) -> Examiner:
        return Examiner(self.offers[name], self.offers, self.connection)

    def _cases(self, name: str) -> list[Case]:
        return self.fixtures.cases(name) or (cases_of(self.offers[name].op) if self._makes_cases(name) else [])

    def _makes_cases(self, name: str) -> bool:
        """Whether a pair, family or quantity with no fixtures gets cases made now. One added after a pin must not."""
        op, fixtures = self.offers[name].op, self.fixtures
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
        words += ["--timeout", f"{options.timeout:g}"] * (options.timeout != Options().timeout)
        return words + ["--fail-on", "fragile"] * (options.fail_on == "fragile")
