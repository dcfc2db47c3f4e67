"""The lines that an author writes for conjcheck, other than formulas."""

import re

from conjcheck.audit.documents.context.facts import (
    CLAIM,
    INDEPENDENT,
    SKIP,
    Facts,
)
from conjcheck.audit.documents.context.families import FAMILIES, family_spelt
from conjcheck.audit.documents.context.sentences import Mention
from conjref.errors import InputError

_CONVENTION = re.compile(r"\s*([A-Za-z -]+):\s*([A-Za-z ]+?)\s*$")


def note_instruction(facts: Facts, mention: Mention) -> bool:
    """Note `skip`, `claim`, `independent` or a convention, and say whether it was one. Any other must be a formula."""
    words, place = mention.piece.text.strip(), f"{mention.piece.file}:{mention.piece.line}"
    if words == INDEPENDENT:
        facts.remarks[mention.order] = words
        return True
    if words in (SKIP, CLAIM):
        following = (one for one in facts.text.mentions[mention.order :] if not one.is_comment)
        target = next((one for one in following if any(clause.links for clause in one.formula.clauses)), mention)
        facts.remarks |= {mention.order: words, target.order: words}
        return True
    if found := _CONVENTION.match(words):
        named = [family for family in FAMILIES if family.name.lower() == found[1].lower()]
        family = named[0] if named else family_spelt(found[1])
        known = list(dict.fromkeys(one.name for one in family.conventions if one.name)) if family else []
        if not family or found[2] not in known:
            choices = f"; its conventions are {', '.join(known)}" if known else ""
            raise InputError(f"{place}: {found[1]} has no convention {found[2]!r}{choices}")
        facts.conventions.append((mention, family.name, found[2]))
        facts.remarks[mention.order] = "convention"
        return True
    clauses = mention.formula.clauses
    unread = [side.text for clause in clauses for side in clause.sides if side.kind == "unread"]
    if unread or (words and not any(clause.links for clause in clauses)):
        reason = unread[0] if unread else "it is no definition, condition or distribution"
        raise InputError(f"{place}: this line for conjcheck cannot be read: {reason}")
    return False
