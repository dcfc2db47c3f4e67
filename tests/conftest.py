import sys

import pytest


@pytest.fixture(autouse=True)
def crashes_are_raised(monkeypatch):
    """A command turns a crash into status 3, which a test could take for a fair refusal."""

    def reraise(error):
        raise error

    monkeypatch.setattr("conjcheck.cli.print_exception", reraise)


@pytest.fixture
def own_catalogue():
    """Lets a test define families, pairs and quantities, and forgets them afterwards."""
    from conjref import catalogue
    from conjref.model.registry import FAMILIES, PAIRS
    from conjref.quantities.definition import REGISTRY

    catalogue.subjects()
    tables = [(table, dict(table)) for table in (FAMILIES, PAIRS, REGISTRY.quantities)]
    yield
    for table, before in tables:
        table.clear()
        table.update(before)
    REGISTRY.changes += 1
    for name in [name for name in sys.modules if name.startswith("conjcheck_plugin_")]:
        del sys.modules[name]
