"""A parameter's other names. Fixtures hold every one, so each must lead back to the first."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from conjref.arithmetic import lift
from conjref.model.parameters import Record
from conjref.verify.comparison import Comparison
from conjref.verify.points import Point


def name_identities(point: Point) -> Iterator[Comparison]:
    record = point.model.known if point.of_pair else point.member
    for name, value in lift(record).values().items():
        for alias in record.parameters[name].aliases:
            yield Comparison(
                "other names", "there and back", partial(_through, record, name, alias), value, point.digits
            )


def _through(exact: Record, name: str, alias: str) -> Any:
    record = lift(exact)
    return getattr(record.replace(**{alias: getattr(record, alias)}), name)
