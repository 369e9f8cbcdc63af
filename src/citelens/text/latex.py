"""Turn the value of a BibTeX field into plain text.

pylatexenc reads each command or formula by itself, and its answers are cached. Given whole fields it would be
a hundred times slower, and would take the bare "%" of a database's abstract for the start of a comment.
"""

import re
from functools import lru_cache

from pylatexenc.latex2text import LatexNodes2Text

_FORMULA = r"(?:[^$\\]|\\.){1,200}(?<=\S)"
_ACCENTED = r"(?:\{\s*(?:\\?\w|\{\\?\w\})?\s*\}|\\[ij]\b ?|\w)"  # the letter after an accent
# Each alternative begins with a fixed character, which lets the search skip over plain text.
_LATEX = re.compile(
    rf"\$(?![\s\d]){_FORMULA}\$|\$(?=\d){_FORMULA}\$(?!\d)"  # a formula, but not the prices in "$5-$10"
    rf"""|\\(?:["'`^~=.] ?|[cvuHkrdb](?:\s+|(?=\{{))){_ACCENTED}"""  # an accent, such as \"o or \c{c}
    r"|\\(?:href|textcolor)\{[^{}]*\}"  # a first argument that is no text
    r"|\\[A-Za-z]+ ?|\\.|\{|\}|---?|``|''|~(?<=[\w.]~)(?=[\w\\{$])"
)
# pylatexenc lacks these, or reads them otherwise when they stand alone.
_SYMBOLS = {
    "{": "",
    "}": "",
    r"\textless": "<",
    r"\textgreater": ">",
    r"\textbar": "|",
    r"\textunderscore": "_",
    r"\textquotesingle": "'",
    r"\textquotedbl": '"',
    r"\LaTeX": "LaTeX",
    r"\TeX": "TeX",
    r"\url": "",
    r"\~{}": "~",
    r"\^{}": "^",
    "\\\\": " ",
}
_CONVERTER = LatexNodes2Text()


def plain_text(value: str) -> str:
    """Return the value without braces, and with its accents, symbols and formulas as Unicode."""
    return _LATEX.sub(lambda match: _convert(match[0]), value)


def verbatim(value: str) -> str:
    """Return a DOI, URL or path without the braces and backslashes with which some programs protect it."""
    value = re.sub(r"\\textunderscore ?", "_", value)
    return re.sub(r"\\url\b|\\(?=[_%&#$])|[{}]", "", value)


@lru_cache(maxsize=2**14)
def _convert(latex: str) -> str:
    symbol = _SYMBOLS.get(latex.rstrip())
    if symbol is not None:
        return symbol
    if latex.startswith((r"\href", r"\textcolor")):
        return ""
    try:
        text: str = _CONVERTER.latex_to_text(latex.replace("%", r"\%").replace(r"\\%", r"\%"))
    except Exception:  # pylatexenc fails in many ways on a command that lacks its arguments.
        return ""
    return "" if "%s" in text else text  # That is the template of such a command.
