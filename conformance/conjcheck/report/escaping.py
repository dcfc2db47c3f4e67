"""Keeping users' text as text, in each place that would otherwise interpret it."""

import re

# Control characters, the marks that reorder or break a line, and code points that XML or UTF-8 cannot carry.
_HIDDEN = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def visible(text: str) -> str:
    """The text with each such character spelled out, as in `\\x1b`. Newlines and tabs stay."""
    return _HIDDEN.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


def one_line(text: str, width: int = 200) -> str:
    return shortened(" ".join(visible(text).split()), width)


def shortened(text: str, width: int) -> str:
    return text if len(text) <= width else f"{text[: width - 3]}..."


def code_span(text: str, width: int = 200) -> str:
    """Markdown. Only inside code is text also safe from a code host's mentions, links, emoji and formulas."""
    text = one_line(text, width) or " "
    ticks = _longer_fence(text, 1)
    return f"{ticks} {text} {ticks}" if "`" in text else f"{ticks}{text}{ticks}"


def code_block(text: str) -> str:
    fence = _longer_fence(text, 3)
    return f"{fence}text\n{visible(text)}\n{fence}"


def _longer_fence(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])


def spreadsheet_cell(text: str) -> str:
    """A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first."""
    text = visible(text)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@", "＝", "＋", "－", "＠")) else text
