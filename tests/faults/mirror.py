"""An adapter that answers with the reference's own values, rounded: `python -m tests.faults.mirror [GLOB] [STRIDE]`.

It says nothing about the reference. Any failure is the harness's: in the arguments it builds, a law or the search.
"""

import inspect
import sys

import conjcheck
import conjref
from conjcheck.cases.views import record_of
from conjcheck.harness.messages import Parameters
from conjref.operations import matching, operations


def given(op, name, value):
    if op.quantity and name == op.quantity.priors:
        return [given(op, "prior", prior) for prior in value]
    if not isinstance(value, Parameters):
        return value
    record = record_of(op, name)
    return {key: value[key] for key in value if key in record.parameters}


def mirror(op):
    def function(**inputs):
        inputs = {name: given(op, name, value) for name, value in inputs.items()}
        try:
            if op.id.endswith(".sample"):
                return conjref.sample(op.id, **inputs)
            return conjref.evaluate(op.id, digits=20, **inputs).floats()
        except (conjref.InputError, conjref.NotCertified) as error:
            raise conjcheck.Unsupported(str(error)) from None

    keyword = inspect.Parameter.KEYWORD_ONLY
    needed = [inspect.Parameter(name, keyword) for name in op.inputs]
    optional = [inspect.Parameter(name, keyword, default=None) for name in op.optional_inputs]
    function.__signature__ = inspect.Signature(needed + optional)
    return function


def mirrored(names, **options):
    adapter, every = conjcheck.Adapter("mirror", **options), operations()
    for name in names:
        adapter.implements(name)(mirror(every[name]))
    return adapter


if __name__ == "__main__":
    glob, stride = [*sys.argv[1:], "*"][0], int([*sys.argv[2:], "1"][0])
    results = conjcheck.run(mirrored(matching([glob], operations())[::stride], lists=True), examples=5, isolate=False)
    conjcheck.print_summary(results)
    sys.exit(results.status)
