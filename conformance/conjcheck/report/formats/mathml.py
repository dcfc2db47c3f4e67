"""Formulas from a results file, which anyone may have edited, made fit to put in a page."""

from xml.etree import ElementTree

from markupsafe import Markup, escape

from conjcheck.report.escaping import visible

_ELEMENTS = (
    "mfrac mi mn mo mover mpadded mphantom mroot mrow ms mspace msqrt mstyle msub msubsup msup "
    "mtable mtd mtext mtr munder munderover"
)
_ATTRIBUTES = (
    "accent accentunder display displaystyle fence form largeop linethickness lspace mathvariant movablelimits "
    "rspace separator stretchy symmetric width"
)


def typeset(mathml: str, plain: str) -> Markup:
    """The MathML rebuilt from its presentation elements alone. Where it holds anything else, the plain text."""
    try:
        return Markup("".join(f"<math>{side}</math>" for side in _sides(ElementTree.fromstring(mathml))))
    except (ElementTree.ParseError, ValueError, RecursionError):
        return Markup("<code>{}</code>").format(visible(plain))


def _sides(row: ElementTree.Element) -> list[str]:
    """A browser never wraps a formula, so it is cut before each outermost relation, for a narrow screen."""
    while len(row) == 1 and row[0].tag.endswith("mrow"):
        row = row[0]
    sides = [""]
    for part in row:
        if part.tag.endswith("mo") and part.text in tuple("=≠<>≤≥≈∝"):
            part.set("form", "infix")
            sides.append("")
        sides[-1] += _rebuilt(part)
    return sides


def _rebuilt(element: ElementTree.Element) -> str:
    tag = element.tag.rpartition("}")[2]
    if tag not in _ELEMENTS.split():
        raise ValueError(tag)
    attributes = "".join(f' {name}="{escape(value)}"' for name, value in element.items() if name in _ATTRIBUTES.split())
    children = "".join(map(_rebuilt, element))
    return f"<{tag}{attributes}>{escape(visible(element.text or ''))}{children}</{tag}>"
