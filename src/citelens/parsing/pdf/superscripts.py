"""Mark the raised numbers in a line that may be citations, footnote marks or marks of affiliations.

Exponents, isotopes and charges are raised too, but belong to the text, so they are left unmarked. The marks
are two private-use characters, which `prose.cites` later removes or turns into brackets.
"""

import re
from collections.abc import Callable

from citelens.parsing.prose.repair import SUPERSCRIPT, SUPERSCRIPT_END, SUPERSCRIPT_START

_NUMBER = re.compile(r"[0-9]+")
# This matches what separates the numbers of one superscript. Some fonts give a dash as "e" or a control code.
_SEPARATOR = re.compile(r"(?:[a-z](?:[,–-][a-z])*)?[,;] ?| ?(?:[,;]|[-–—−‐‑e\x01-\x08]{1,2}) ?| ")
# This matches the text before an exponent, such as "10", "min-" or "x =", and before a number in brackets.
_BEFORE_EXPONENT = re.compile(r"(?:(?<![\w.,/–-])10|[-–−+=×^\x01-\x08] ?|\[[^\]]*|\()$")
# This matches a number, a variable or a unit that may be squared or cubed, such as "R" or "cm".
_BEFORE_POWER = re.compile(
    r"(?:(?<![^\W\d])(?:[^\W\d]|[cdkmnµμ]m|sp|ft|[Cc]hi|sin|cos)|[α-ω]|(?<![\w.-])\d+) ?$"
)
# This matches what follows the number of an isotope or a charge, as in "13C" or "Ca2+".
_AFTER_ISOTOPE = re.compile(r"[A-Z][a-z]?(?![a-z])|[+þ−=/]")


def mark_superscripts(text: str, is_raised: Callable[[int], bool]) -> str:
    """Return the text with its superscripts marked. `is_raised` tells that for the digit at an offset."""
    pieces: list[str] = []
    position = 0
    for number in _NUMBER.finditer(text):
        # A superscript may follow a number of the text with no space, as in "in 2019" and a raised "12".
        start, end = number.end(), number.end()
        while start > max(number.start(), end - 4) and is_raised(start - 1):
            start -= 1
        if start == end:
            continue
        separator = _SEPARATOR.fullmatch(text, position, start) if pieces else None
        if separator:
            pieces[-1] = _plain_separator(separator[0])
        else:
            pieces += [text[position:start], SUPERSCRIPT_START]
        pieces += [text[start:end], SUPERSCRIPT_END]
        position = end
    return unmark_exponents("".join(pieces) + text[position:]) if pieces else text


def _plain_separator(separator: str) -> str:
    """Return a comma or a dash for what stands between two raised numbers."""
    if separator == " " or separator.rstrip().endswith((",", ";")):
        return ","
    return "-" if "-" in separator else "–"


def unmark_exponents(text: str) -> str:
    """Remove the marks around the superscripts that belong to a formula, or that open the line."""
    return SUPERSCRIPT.sub(lambda raised: raised[0][1:-1] if _is_part_of_text(raised) else raised[0], text)


def _is_part_of_text(raised: re.Match[str]) -> bool:
    """Return whether a marked superscript is an exponent, an isotope, a charge or a footnote's own number."""
    numbers = raised[0][1:-1]
    before = raised.string[max(0, raised.start() - 20) : raised.start()]
    if not before or numbers.startswith("0") or _BEFORE_EXPONENT.search(before):
        return True
    if numbers in ("2", "3") and _BEFORE_POWER.search(before):
        return True
    return numbers.isdigit() and bool(_AFTER_ISOTOPE.match(raised.string, raised.end()))
