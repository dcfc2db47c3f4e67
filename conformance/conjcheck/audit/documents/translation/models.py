"""Putting the lines of a model into a claim, for what needs Bayes' rule or data."""

from conjcheck.audit.documents.context import cues
from conjcheck.audit.documents.context.distributions import depends_on
from conjcheck.audit.documents.context.facts import INDEPENDENT, Law
from conjcheck.audit.documents.printed.tree import Unreadable, as_latex
from conjcheck.audit.documents.translation import laws
from conjcheck.audit.documents.translation.state import Doubt, Translation


def used(t: Translation, law: Law) -> None:
    t.quantities += 1
    if law not in t.laws_used:
        t.laws_used.append(law)


def descends(t: Translation, child: Law, parent: Law) -> bool:
    return not depends_on(child, t.scope, child.model or t.model).isdisjoint(parent.names)


def parents_of(t: Translation, found: laws.Distribution) -> list[Law]:
    return list(dict.fromkeys(t.variables[name] for name in sorted(found.needs) if name in t.variables))


def require_independence(t: Translation, together: list[Law]) -> None:
    """Variables that are not joined by the model are taken to be independent, which the text should say."""
    loose = [
        law
        for law in together
        if not any(descends(t, law, other) or descends(t, other, law) for other in together if other is not law)
    ]
    words = " ".join(f"{law.at.words} {t.scope.words_since(min(law.at.order, t.scope.at.order))}" for law in loose)
    is_denied = cues.DEPENDENT.search(words) and (len(loose) > 1 or any(law.index for law in loose))
    is_stated = any(word == INDEPENDENT and order < t.scope.at.order for order, word in t.scope.facts.remarks.items())
    if not is_stated and (is_denied or (len(loose) > 1 and not cues.INDEPENDENT.search(words))):
        names = " and ".join(as_latex(law.variables[0]) for law in loose) if len(loose) > 1 else "the observations"
        t.provisos.append(Doubt(f"{names} are independent", INDEPENDENT))
        t.doubt(f"the text does not say that {names} are independent", INDEPENDENT)


def add_line(t: Translation, law: Law, held: frozenset[Law] = frozenset()) -> None:
    """With those of the variables that it depends on, unless they are `held` at some value."""
    model = law.model or t.model
    with t.watching() as seen, t.setting(model=model, is_random=False, bound={}, lengths={}):
        found = laws.of_law(t, law)
        for parent in parents_of(t, found):
            if parent not in held:
                add_line(t, parent, held)
        for own in law.variables:
            t.value(own)
    if not (seen - {*law.names}).isdisjoint(t.bound):
        raise Unreadable("the model's own symbols are integrated over or differentiated by")
    for name in found.needs if model else ():
        if not t.scope.law(name, model) and t.scope.models_with(name):
            raise Unreadable(f"{name} has neither a value nor a distribution in the model {model}")
    head = laws.name_of(law)
    if law.index:
        length = laws.length_of(t, law)
        t.data_length = t.equate((t.data_length or length,), (length,))[0]
        head = f"{head}[{law.index.text}]"
    used(t, law)
    t.lines.setdefault(model, {})[laws.name_of(law)] = f"{head} ~ {found.code}"


def data_laws(t: Translation) -> list[Law]:
    """Those that nothing else depends on, and that are data or depend on an unknown."""
    names = dict.fromkeys(name for law in t.scope.laws if t.scope.in_section(law) for name in law.names)
    visible = list(dict.fromkeys(law for name in names if (law := t.scope.law(name, t.model))))
    leaves = [law for law in visible if not any(descends(t, other, law) for other in visible if other is not law)]
    own = [law for law in leaves if law.model == t.model != ""]
    return own or [law for law in leaves if law.index or any(descends(t, law, other) for other in visible)]


def observe(t: Translation, data: list[Law]) -> None:
    names = {name for law in data for name in law.names}
    if not data or (t.observed and t.observed != names):
        raise Unreadable("it is not clear which variables are the data")
    t.observed = names
    for law in data:
        add_line(t, law)


def under(t: Translation, conditions: list[str]) -> str:
    """What follows the variables in posterior(...)."""
    given = [*conditions, *([t.model] if t.model else [])]
    return f" | {', '.join(given)}" if given else ""
