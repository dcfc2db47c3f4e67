import textwrap

import conjcheck
from conjcheck import Adapter

POSTERIOR = "poisson-gamma.posterior"


def posterior(prior, data):
    return {"shape": prior.shape + data.sum(), "rate": prior.rate + len(data)}


def adapter_of(functions, dtype="float64", **options):
    adapter = Adapter("trial", dtype=dtype)
    for operation, function in functions.items():
        adapter.implements(operation, **options)(function)
    return adapter


def run(adapter, **settings):
    return conjcheck.run(adapter, **{"examples": 0, "sweep": 0, "isolate": False} | settings)


def result_of(operation, function, examples=0, sweep=0, **options):
    return run(adapter_of({operation: function}, **options), examples=examples, sweep=sweep).operations[operation]


def adapter_file(folder, body):
    path = folder / "my_adapter.py"
    path.write_text('from conjcheck import Adapter\nadapter = Adapter("trial")\n' + textwrap.dedent(body))
    return path
