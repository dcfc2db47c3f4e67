"""conjcheck inside a user's own pytest suite: one test for each operation."""

import atexit
import os
from collections.abc import Callable, Collection, Iterator, Mapping
from pathlib import Path
from typing import Any

import pytest

from conjcheck.harness.adapter.declaration import Adapter
from conjcheck.harness.session import Plan, Session
from conjcheck.harness.settings import read_options, with_project
from conjref.caching import cached_property
from conjref.errors import InputError, NotCertified
from conjref.operations import matching

_BROKEN = "adapter"  # the id of the one test that there is when the adapter or a setting is at fault


def conformance_test(
    target: Adapter | str | os.PathLike[str] | None = None,
    *,
    xfail: Mapping[str, str] | None = None,
    strict: bool = True,
    **settings: Any,
) -> Callable[..., None]:
    """A parametrised test function. Assign it to a name that starts with `test`.

    `xfail` gives a reason for each operation, or glob of them, that is expected to fail. With `strict`, a test fails
    when such an operation passes, or when a failure in the baseline is fixed. `settings` are those of `conjcheck.run`,
    and default to `[tool.conjcheck]`.
    """
    suite = _Suite(target, settings, xfail or {}, strict)

    @pytest.mark.parametrize("operation", suite)
    def test_conformance(operation: str) -> None:
        suite.check(operation)

    return test_conformance


class _Suite(Collection[Any]):
    """The parameters. Nothing starts until pytest collects them, since the worker may import the test's module too."""

    def __init__(self, target: Any, settings: dict[str, Any], xfail: Mapping[str, str], strict: bool) -> None:
        self._target, self._settings, self._xfail, self._strict = target, settings, xfail, strict
        self._problem = ""

    def __iter__(self) -> Iterator[Any]:
        return iter(self._parameters)

    def __len__(self) -> int:
        return len(self._parameters)

    def __contains__(self, parameter: object) -> bool:
        return parameter in self._parameters

    @cached_property
    def _parameters(self) -> list[Any]:
        try:
            target, settings = with_project(self._target, self._settings, Path.cwd())
            settings.pop("out", None)
            self._session = Session.of(target, read_options(settings))
            atexit.register(self._session.close)
            self._plan = self._session.plan()
            reasons = {
                name: why for glob, why in self._xfail.items() for name in matching([glob], self._session.capabilities)
            }
        except (InputError, NotCertified) as error:
            self._problem = str(error)
            return [_BROKEN]
        marks = {name: pytest.mark.xfail(reason=why, strict=self._strict) for name, why in reasons.items()}
        return [pytest.param(name, marks=marks.get(name, ())) for name in (*self._plan.names, *self._plan.lost)]

    def check(self, name: str) -> None:
        __tracebackhide__ = True
        if self._problem or name in self._plan.lost:
            pytest.fail(self._problem or f"lost coverage: {name} is in the baseline, but not in the adapter", False)
        result = self._session.check(name)
        if result.gate == "fails" or (result.gate == "fixed" and self._strict):
            from conjcheck.report.wording.runs import digest_run

            pytest.fail(str(digest_run(self._session.results({name: result}, Plan([name]))).entries[0]), pytrace=False)
        if result.gate == "known":
            pytest.xfail(result.baseline_reason)
        if result.uncertified:
            pytest.fail("nothing was checked: the reference could certify no case", pytrace=False)
