"""A batch must give what its entries give alone, whichever of the declared inputs it is in."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from conjcheck.cases.accepts.declaration import read_accepts
from conjcheck.cases.case import PRECISIONS, Plain, Tree, each
from conjcheck.cases.variants import sizes_of
from conjcheck.harness.adapter.arguments import batch_request, is_compound
from conjcheck.harness.checks.fixed_cases import benign_cases
from conjcheck.harness.examiner import Examiner, Outcome
from conjcheck.harness.messages import Reply
from conjcheck.harness.sampling.samplers import examine_batch

_SIZES = (2, 6)  # of batches, besides each size of the case, which a batch can be mistaken for
_DONORS = 12  # benign cases that supply the other entries of a batch
_EDGES = 2  # entries of a batch that come from boundary cases
_BASES = 2  # cases, of different sizes, that supply the inputs outside the batch


def broadcast(examiner: Examiner, passed: list[Outcome], others: list[Outcome], seed: int) -> Iterator[Outcome | None]:
    """`others` include the boundary cases: a batch must keep an edge of the support from its other entries."""
    op, declared = examiner.op, examiner.capability.batched
    if not declared:
        return
    groups = [declared, *([name] for name in declared if len(declared) > 1)]  # all together, then each alone
    by_sizes = {tuple(sizes_of(op, o.case.inputs).items()): o for o in passed if o.case.inputs.keys() <= set(op.inputs)}
    bases = sorted(by_sizes.values(), key=lambda base: "data" in op.inputs and not base.case.n)
    for base in bases[:_BASES]:
        sizes = sizes_of(op, base.case.inputs)
        donors = _donors(examiner, base, sizes)
        edges = [] if op.is_random else [o.case.inputs for o in others if o.case.kind == "boundary"]
        wanted = {*(_SIZES[:1] if op.is_random else _SIZES), *(size for size in sizes.values() if size > 1)}
        for names in groups:
            singles = _singles(examiner, base, donors, names, max(wanted))
            with_edges = singles[: _SIZES[-1] - _EDGES] + _singles(examiner, base, edges, names, _EDGES)
            batches = {min(size, len(singles)): singles[:size] for size in sorted(wanted)}
            for batch in [*batches.values(), with_edges]:
                if len(batch) > 1 and op.is_random:
                    yield examine_batch(examiner, [single.case for single in batch], names, seed)
                elif len(batch) > 1:
                    yield from _batch(examiner, batch, names)


def _donors(examiner: Examiner, base: Outcome, sizes: dict[str, int]) -> list[Plain]:
    """Benign inputs of the same sizes."""
    capability = examiner.capability
    fixed = {name: float(size) for name, size in sizes.items() if size}
    accepts = read_accepts(examiner.op, capability.accepts.declared, fixed, dtype=capability.dtype)
    demand = replace(capability.demand, accepts=accepts, optional=(), sees_data=bool(base.case.n), sees_defaults=False)
    return [base.case.inputs, *(case.inputs for case in benign_cases(examiner, demand, _DONORS))]


def _singles(examiner: Examiner, base: Outcome, donors: list[Plain], names: list[str], count: int) -> list[Outcome]:
    """The base case with the named inputs of each donor, where the library gets that right alone."""
    found: list[Outcome] = []
    outline = each(lambda _: 0, base.case.inputs)
    for donor in donors:
        inputs = base.case.inputs | {name: donor[name] for name in names}
        if len(found) < count and each(lambda _: 0, inputs) == outline and (case := examiner.live(inputs)):
            if examiner.op.is_random:
                found.append(replace(base, case=case))
            elif (outcome := examiner.ask(case)).agreed:
                found.append(outcome)
    return found


def _batch(examiner: Examiner, singles: list[Outcome], names: list[str]) -> Iterator[Outcome]:
    op, size = examiner.op, len(singles)
    request = batch_request(examiner.capability, [single.case.inputs for single in singles], names)
    reply = examiner.connection.ask([request])[0]
    if op.gradient_of and isinstance(reply.value, dict):
        reply = reply._replace(value=_with_totals_shared_out(examiner, reply.value, singles))
    by_parts = bool(op.quantity and not op.quantity.natural and is_compound(op, singles[0].case.inputs))
    for i, single in enumerate(singles):
        part = reply
        if reply.kind == "value":
            try:
                part = reply._replace(value=_entry(reply.value, single.reply.value, i, size, by_parts))
            except IndexError:
                part = Reply("malformed", message=f"the result must have {size} entries along axis 0")
        why = f"entry {i} of a batch of {size} in {' and '.join(names)} differs from the single call"
        if part.kind in ("declined", "absent"):
            part = Reply("malformed", message=f"the batch was declined: {part.message}")
        yield examiner.outcome(single.case, request, part).explained(why)


def _with_totals_shared_out(examiner: Examiner, gradient: dict[str, Tree], singles: list[Outcome]) -> dict[str, Tree]:
    """Autodiff gives a variable that the batch shares the sum of its derivatives, and that is as right as a list.

    Whatever the sum is off by is laid on the first entry, which is a benign one.
    """
    shared_out = dict(gradient)
    for name, total in gradient.items():
        alone = [single.reply.value.get(name) for single in singles]
        if any(entry is None or isinstance(entry, list) or np.shape(entry) != np.shape(total) for entry in alone):
            continue
        is_same_for_all = np.allclose(alone, total, rtol=math.sqrt(PRECISIONS[examiner.capability.dtype].eps), atol=0)
        if not is_same_for_all:
            shared_out[name] = [total - sum(alone[1:]), *alone[1:]]
    return shared_out


def _entry(value: Tree, alone: Tree, index: int, size: int, by_parts: bool) -> Tree:
    """`alone` is the single call's result. What the batch does not touch may keep that shape."""
    if isinstance(value, dict) and isinstance(alone, dict):
        return {name: _entry(value[name], alone[name], index, size, False) for name in value if name in alone}
    if by_parts and isinstance(value, list) and isinstance(alone, list) and len(value) == len(alone):
        return [_entry(part, own, index, size, False) for part, own in zip(value, alone, strict=True)]
    if _count(value) == _count(alone):
        return value
    if not isinstance(value, list | np.ndarray) or len(value) != size:
        raise IndexError
    return value[index]


def _count(value: Tree) -> int:
    return sum(map(_count, value)) if isinstance(value, list) else int(np.size(value))
