"""Factors that stand side by side. Where print does not show how far something reaches, each way is a reading."""

from collections import deque
from dataclasses import replace

from conjcheck.audit.documents.context.facts import CLAIM
from conjcheck.audit.documents.context.families import notation
from conjcheck.audit.documents.context.vocabulary import FUNCTIONS, LETTER_FUNCTIONS, word_key
from conjcheck.audit.documents.printed import patterns
from conjcheck.audit.documents.printed.tree import DOTS, Printed, Unreadable, as_latex, letters_in, node, row
from conjcheck.audit.documents.translation import calculus, densities, functions
from conjcheck.audit.documents.translation.state import Translation, Value, as_number, product

Factors = deque[Printed]

_TIMES = ("*", "times")
_INFIX = (*_TIMES, "/")
_WITHOUT_BRACKETS = ("log", "exp", "sin", "cos", "tan", "sinh", "cosh", "tanh", "atan", "det", "trace", "logit")


def as_printed(value: Value) -> Printed:
    """So that what is already translated can stand in a printed tree."""
    return Printed("code", value.code, tuple(Printed("size", size) for size in value.shape))


def row_of(t: Translation, factors: tuple[Printed, ...]) -> Value:
    if DOTS in factors:
        return calculus.written_out(t, "prod", tuple(one for one in factors if not one.is_sign(*_TIMES)))
    for position, factor in enumerate(factors):
        if factor.is_sign("kron") and 0 < position < len(factors) - 1:
            left, right = t.value(row(*factors[:position])), t.value(row(*factors[position + 1 :]))
            if len(left.shape) != 2 or len(right.shape) != 2:
                raise Unreadable("a Kronecker product is read only of two matrices")
            shape = (t.new_size(), t.new_size())
            return Value(f"kron({left.code}, {right.code})", shape)
    queue = deque(factors)
    value = _operand(t, queue)
    while queue:
        value = _extended(t, value, queue)
    return value


def _extended(t: Translation, value: Value, queue: Factors) -> Value:
    """A product, with its next factor."""
    sign = queue.popleft() if queue[0].is_sign(*_INFIX) else None
    operand = _operand(t, queue)
    if sign and sign.text == "/":
        is_open = queue and not queue[0].is_sign(*_INFIX)
        while is_open and queue and not queue[0].is_sign(*_INFIX) and t.choose(("under", *queue), (True, False)):
            operand = product(t, operand, _operand(t, queue))
        return Value(f"({value.code}/{as_number(operand)})", value.shape)
    if sign and len(value.shape) == len(operand.shape) == 1:
        t.equate(value.shape, operand.shape)
        return Value(f"dot({value.code}, {operand.code})")
    return product(t, value, operand)


def _operand(t: Translation, queue: Factors) -> Value:
    if not queue:
        raise Unreadable("a part of it is missing")
    if found := notation(tuple(queue)[:3], is_law=False):
        for _ in range(found.length):
            queue.popleft()
        return densities.named_density(t, found)
    head = queue.popleft()
    if head.kind == "neg":
        queue.appendleft(head.args[0])
        return t.value(node("neg", as_printed(_operand(t, queue))))
    if head.core.is_sign("sum", "prod"):
        return calculus.series(t, head, row(*queue), lambda index: _reach(t, queue, head, index))
    if head.core.is_sign("int", "iint"):
        return calculus.integral(t, head, queue)
    if calculus.is_operator(head) and queue:
        return calculus.derivative_of(t, head, lambda: _reach(t, queue, head, ""))
    if head.core.kind == "word" and head.core.text.replace(" ", "") in calculus.WITH_VARIABLE and head.kind == "sub":
        return calculus.over_variable(t, head, _rest(queue))
    if head.text == "arg" and queue and queue[0].kind == "sub":
        inner = queue.popleft()
        return calculus.over_variable(
            t, node("sub", Printed("word", "arg" + inner.core.text), inner.args[1]), _rest(queue)
        )
    group = _arguments(queue[0]) if queue else None
    if group and functions.is_function(t, head, group):
        return _applied(t, head, group, queue.popleft())
    if head.core.kind == "word" and FUNCTIONS.get(word_key(head.core)) in _WITHOUT_BRACKETS:
        return _unbracketed(t, head, queue)
    if head.core.text in ("bbE", "Var") and queue:
        taken = [queue.popleft() for _ in range(1 + (queue[0].core.kind == "word" and len(queue) > 1))]
        if queue and _is_plain(queue[0]):
            t.doubt("an expectation without brackets may reach further", CLAIM)
        return functions.applied(t, head, node("group", row(*taken), text="[]"))
    return t.value(head)


def _rest(queue: Factors) -> Printed:
    if not queue:
        raise Unreadable("a part of it is missing")
    return row(*(queue.popleft() for _ in range(len(queue))))


def _arguments(factor: Printed) -> Printed | None:
    """The brackets, without any power after them."""
    inner = factor.args[0] if factor.kind in ("sup", "sub", "factorial", "prime") else factor
    return inner if patterns.is_arguments(inner) and not calculus.is_evaluation(factor) else None


def _with_scripts(t: Translation, factor: Printed, value: Value) -> Value:
    return value if factor.kind == "group" else t.value(replace(factor, args=(as_printed(value), *factor.args[1:])))


def _applied(t: Translation, head: Printed, group: Printed, factor: Printed) -> Value:
    if factor.kind == "sub":
        return functions.applied(t, node("sub", head, factor.args[1]), group)
    may_be_inside = head.core.kind == "word" and FUNCTIONS.get(word_key(head.core)) in ("log", "det", "trace")
    if may_be_inside and factor is not group and t.choose(("power inside", factor), (True, False)):
        return functions.applied(t, head, node("group", factor, text="()"))
    return _with_scripts(t, factor, functions.applied(t, head, group))


def _is_plain(factor: Printed) -> bool:
    core = factor.core
    return core.kind not in ("word", "sign") and core.text not in (*LETTER_FUNCTIONS, "bbE")


def _unbracketed(t: Translation, head: Printed, queue: Factors) -> Value:
    """log x y is log(x y) or y log(x)."""
    first, alone = (queue[0], len(queue) - 1) if queue else (head, 0)
    value = _operand(t, queue)
    is_single = len(queue) == alone
    while queue and (_is_plain(queue[0]) or queue[0].is_sign("/")):
        if not t.choose(("argument goes on", head, *queue), (True, False)):
            break
        value, is_single = _extended(t, value, queue), False
    return functions.applied(t, head, node("group", first if is_single else as_printed(value), text="()"))


def _reach(t: Translation, queue: Factors, head: Printed, index: str) -> Value:
    """What a sum, a product or a derivative is taken of. A sum or product takes in each later use of its index."""
    value = _operand(t, queue)
    while queue:
        following = queue[1] if queue[0].is_sign(*_INFIX) and len(queue) > 1 else queue[0]
        again = next((k for k, factor in enumerate(queue) if index and calculus.index_of(factor) == index), len(queue))
        if index and calculus.index_of(following) == index:
            break
        is_needed = any(index in letters_in(factor) for factor in list(queue)[:again])
        is_same = head.core.text == "sum"  # a constant factor may as well stay outside
        if not is_needed and (is_same or not t.choose((as_latex(head), *queue), (False, True))):
            break
        value = _extended(t, value, queue)
    return value
