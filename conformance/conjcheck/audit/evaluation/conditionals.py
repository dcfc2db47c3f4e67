"""What follows from a model by Bayes' rule: posterior(...), prior(...), predictive(...) and log_evidence."""

from dataclasses import replace

from conjcheck.audit.densities.models import Conditional, Line, Model
from conjcheck.audit.evaluation.compiler import Compiler, Form, Scope, require_arguments
from conjcheck.audit.evaluation.variables import CONDITIONALS, chosen_model
from conjcheck.audit.syntax import Malformed, Node
from conjcheck.audit.values import Code

_MOST_VARIABLES = 8


def _model(compiler: Compiler, node: Node, named: Model | None, words: set[str]) -> Model:
    """The model that is named, or else the only one that has these variables."""
    if not compiler.models:
        example = 'model = ["lam ~ Gamma(shape=a, rate=b)", "x[i] ~ Poisson(rate=lam)"]'
        raise Malformed(f"{node.text} needs a model", f"add one, as in {example}")
    models = [named] if named else list(compiler.models.values())
    owners = [model for model in models if words <= model.names.keys()] or models
    if len(owners) > 1:
        first = next(iter(compiler.models))
        raise Malformed("there are several models", f"name one: log_evidence({first}), posterior(NAME | {first})")
    return owners[0]


def _reads(compiler: Compiler, lines: list[Line], given: frozenset[str]) -> None:
    variables = {slot for line in lines for slot in (*line.slots, line.index)}
    compiler.used += given | {slot for line in lines for slot in line.free - variables}
    if any(line.index and line.slots[0] in given for line in lines):
        compiler.used.append("n")


def _conditional(compiler: Compiler, node: Node, scope: Scope) -> Code:
    """posterior(a, b | c), prior(...), predictive(x) and prior_predictive(x)."""
    require_arguments(node, 1, _MOST_VARIABLES, f"{node.text}(NAME)")
    asked: list[Node] = []
    conditions: list[Node] = []
    for arg in node.args:
        (conditions if conditions else asked).extend((arg.args[0] if arg.op == "|" else arg).entries)
        conditions += arg.args[1].entries if arg.op == "|" else ()
    named, others = chosen_model(compiler, [*asked, *conditions])
    asked, conditions = ([part for part in group if part in others] for group in (asked, conditions))
    model = _model(compiler, node, named, {part.text for part in others})
    for part in others if asked else node.args:
        if part.op != "name" or part.text not in model.names:
            raise Malformed("this is not a variable of the model", f"its variables are {', '.join(model.names)}", part)
    wanted = tuple(model.names[part.text] for part in asked)
    given = frozenset(model.names[part.text] for part in conditions)
    if len({*wanted}) < len(wanted) or given & {*wanted}:
        raise Malformed("a variable is named twice", "name each once")
    if not node.text.startswith("prior"):
        given |= model.observed
    if node.text == "posterior" and model.observed & {*wanted}:
        raise Malformed("this variable is observed", "write predictive(NAME) for the next observation", asked[0])
    for slot in wanted:
        if slot in model.observed and (slot in given or slot.endswith("[]")):
            model = _with_next(model, slot, asked[0])
            wanted = tuple(f"next {slot}" if one == slot else one for one in wanted)
    lines = model.ancestry([*wanted, *given])
    if any(line.index and line.slots[0] not in given for line in lines):
        raise Malformed("this depends on the data, which cannot be integrated out", "write posterior(NAME)")
    _reads(compiler, lines, given)
    return lambda env: Conditional(model, env, wanted, given)


def _with_next(model: Model, slot: str, at: Node) -> Model:
    """The model with one more observation, which is unknown."""
    line = next(line for line in model.lines if slot in line.slots)
    if line.index in line.free or len(line.slots) > 1:
        hint = f"give it a line of its own, {at.text}_new ~ ..., and write predictive({at.text}_new)"
        raise Malformed("the model does not say what the next observation's distribution is", hint, at)
    return replace(model, lines=(*model.lines, replace(line, slots=(f"next {slot}",), index="")))


def _evidence(compiler: Compiler, node: Node, scope: Scope) -> Code:
    require_arguments(node, 0, 1, "log_evidence, or log_evidence(m1) for a named model")
    named, others = chosen_model(compiler, list(node.args))
    if others:
        raise Malformed(
            "this is not the name of a model", 'name them: model = { m1 = ["..."], m0 = ["..."] }', others[0]
        )
    model = _model(compiler, node, named, set())
    if not model.observed:
        raise Malformed("nothing in the model is observed", "add a line such as x[i] ~ Poisson(rate=lam)")
    _reads(compiler, model.ancestry(list(model.observed)), model.observed)
    return model.log_evidence


MODEL_FORMS: dict[str, Form] = {**dict.fromkeys(CONDITIONALS, _conditional), "log_evidence": _evidence}
