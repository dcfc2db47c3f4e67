"""The tree of a printed formula."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from conjcheck.audit.documents.printed.alphabet import GREEK, OPERATOR_NAMES


class Unreadable(Exception):
    """A formula cannot be given a meaning. `remedy` is a line that the author could add to give it one."""

    def __init__(self, reason: str, remedy: str = "") -> None:
        super().__init__(reason)
        self.remedy = remedy


@dataclass(frozen=True)
class Printed:
    """What stands on the page. The kinds, with their `text` and `args`:

    number, letter, word, sign   the digits; a letter or its name; an upright name; a sign such as * or ...
    accent                       its name; what it is over
    sub, sup, tag                the base and the script; a tag is a superscript in brackets, as in x^(1)
    prime, factorial, neg        the operand
    row, sum                     factors side by side, with the signs between them; terms
    group                        both brackets; what is inside
    list                         the separator, which is one of , ; | ||; the entries
    relation                     the signs, with spaces between; the sides
    frac, binom, sqrt            the two parts; what is under the root and any degree
    matrix, cases                rows, each a list of cells; pairs of a value and its condition
    code, given                  a formula of the claim language; its sizes, or its symbols
    mass                         a variable whose density is printed: the integral of that
    inferred                     an estimate or a Bayes factor, which the model defines
    unread                       why it could not be read
    """

    kind: str
    text: str = ""
    args: tuple["Printed", ...] = ()
    style: str = field(default="", compare=False)  # of a letter: "bold" or "upright"

    def walk(self) -> Iterator["Printed"]:
        yield self
        for arg in self.args:
            yield from arg.walk()

    def is_sign(self, *signs: str) -> bool:
        return self.kind == "sign" and self.text in signs

    def entries(self, separator: str = ",") -> tuple["Printed", ...]:
        return self.args if self.kind == "list" and self.text == separator else (self,)

    @property
    def factors(self) -> tuple["Printed", ...]:
        return self.args if self.kind == "row" else (self,)

    @property
    def terms(self) -> tuple["Printed", ...]:
        return self.args if self.kind == "sum" else (self,)

    @property
    def bare(self) -> "Printed":
        """Without the round or square brackets around it."""
        return self.args[0].bare if self.kind == "group" and self.text in ("()", "[]") else self

    @property
    def core(self) -> "Printed":
        """Without its scripts and accents."""
        return self.args[0].core if self.kind in ("sub", "sup", "tag", "prime", "accent", "factorial") else self

    def replaced(self, old: "Printed", new: "Printed") -> "Printed":
        return new if self == old else replace(self, args=tuple(arg.replaced(old, new) for arg in self.args))


def node(kind: str, *args: Printed, text: str = "") -> Printed:
    return Printed(kind, text, args)


def letter(text: str) -> Printed:
    return Printed("letter", text)


def number(value: object) -> Printed:
    return Printed("number", str(value))


def row(*factors: Printed) -> Printed:
    return factors[0] if len(factors) == 1 else Printed("row", args=factors)


def bracketed(inside: Printed) -> Printed:
    return node("group", inside, text="()")


def related(left: Printed, sign: str, right: Printed) -> Printed:
    return node("relation", left, right, text=sign)


DOTS = Printed("sign", "...")
ONE, TWO = number(1), number(2)
MINUS_ONE = node("neg", ONE)
_SIGN_COMMANDS = {"*": r"\cdot", "...": r"\ldots", "inf": r"\infty", "kron": r"\otimes"}
_BRACKET_COMMANDS = {"{}": (r"\{", r"\}"), "<>": (r"\langle ", r" \rangle"), "⌊⌋": (r"\lfloor ", r" \rfloor")}
_STYLES = {"": "{}", "upright": r"\mathrm{{{}}}", "bold": r"\mathbf{{{}}}"}
_SIGN_NAMES = {"*": "star", "star": "star", "+": "plus", "-": "minus", "bullet": "all", "inf": "inf", "'": "prime"}


def symbol_name(printed: Printed) -> str:
    """A letter or word with its accents and subscripts, as the claim language spells it. Otherwise nothing."""
    if printed.kind in ("letter", "word"):
        return printed.text if printed.kind == "letter" else spelling(printed)
    if printed.kind not in ("accent", "sub", "tag", "prime") or not (base := symbol_name(printed.args[0])):
        return ""
    if printed.kind in ("accent", "prime"):
        return f"{base}_{printed.text or 'prime'}"
    script = printed.args[1]
    if script.kind == "relation" and script.text == ":":  # x_{1:n} is all of x
        return base if script.args[0] == ONE else ""
    if not (spelt := spelling(script)):
        return ""
    if printed.kind == "tag":
        return f"{base}_tag{spelt}"
    return base + spelt if spelt[0].isdigit() and base[-1].isalpha() else f"{base}_{spelt}"


def spelling(script: Printed) -> str:
    """A short script as letters and digits. Otherwise nothing."""
    if script.kind in ("number", "letter", "word"):
        return re.sub("[^A-Za-z0-9]", "", script.text)
    if script.kind == "sign":
        return _SIGN_NAMES.get(script.text, "")
    if script.kind not in ("row", "list", "sum", "neg", "sub") or not all(parts := list(map(spelling, script.args))):
        return ""
    if script.kind == "sum":
        return "".join(part if part.startswith("minus") else f"plus{part}" for part in parts).removeprefix("plus")
    return ("minus" if script.kind == "neg" else "given" if script.text == "|" else "") + "".join(parts)


def symbols_in(printed: Printed) -> list[Printed]:
    """Each symbol with its subscripts, in order."""
    if symbol_name(printed):
        return [printed] if printed.core.kind == "letter" else []
    return [found for arg in printed.args for found in symbols_in(arg)]


def names_in(printed: Printed) -> set[str]:
    return set(map(symbol_name, symbols_in(printed)))


def letters_in(printed: Printed) -> set[str]:
    return {part.text for part in printed.walk() if part.kind == "letter"}


def is_capital(symbol: Printed) -> bool:
    return symbol.core.kind == "letter" and symbol.core.text[0].isupper()


def as_latex(printed: Printed) -> str:
    """A symbol or a short formula, to name it in a message."""
    parts = [as_latex(arg) for arg in printed.args]
    match printed.kind:
        case "letter" if styled := re.fullmatch(r"(cal|bb)([A-Z0-9])", printed.text):
            return rf"\math{styled[1]}{{{styled[2]}}}"
        case "letter":
            return f"\\{printed.text}" if printed.text in GREEK else _STYLES[printed.style].format(printed.text)
        case "word":
            return f"\\{printed.text}" if printed.text in OPERATOR_NAMES else rf"\mathrm{{{printed.text}}}"
        case "accent":
            return rf"\{printed.text}{{{parts[0]}}}"
        case "sub" | "sup" | "tag":
            script = f"({parts[1]})" if printed.kind == "tag" else parts[1]
            return parts[0] + "_^"[printed.kind != "sub"] + (script if len(script) == 1 else f"{{{script}}}")
        case "prime" | "factorial":
            return parts[0] + "'!"[printed.kind == "factorial"]
        case "neg":
            return f"-{parts[0]}"
        case "group":
            opening, closing = _BRACKET_COMMANDS.get(printed.text, (printed.text[:1], printed.text[1:]))
            return opening + parts[0] + closing
        case "frac" | "binom" | "sqrt":
            return f"\\{printed.kind}" + "".join(f"{{{part}}}" for part in parts)
        case "sum":
            return " + ".join(parts).replace("+ -", "- ")
        case "list":
            return {"|": r" \mid ", "||": r" \,\|\, "}.get(printed.text, f"{printed.text} ").join(parts)
        case "sign":
            return _SIGN_COMMANDS.get(printed.text, f"\\{printed.text}" if printed.text.isalpha() else printed.text)
        case "relation":
            return " ".join(word for pair in zip(parts, [*printed.text.split(), ""], strict=True) for word in pair)[:-1]
    return re.sub(r"(?<=[A-Za-z}]) (?=[(\[])", "", " ".join(parts)) or printed.text
