"""Keep text from papers plain text, wherever it is shown."""

import re

_LATEX = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "±": r"$\pm$"}
_LATEX |= {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"} | {c: f"\\{c}" for c in "&%$#_"}
_LATEX |= {"{": r"\textbraceleft{}", "}": r"\textbraceright{}"}  # BibTeX counts even escaped braces
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def without_controls(text: str) -> str:
    """Replace the characters that steer a terminal or reorder its text, and keep all others as they are."""
    return _CONTROLS.sub(lambda match: " " if match[0] in "\t\n\r" else "?", text)


def printable(text: str) -> str:
    """On one line, without the control characters that steer a terminal or break XML."""
    line = " ".join(text.split())
    return line if line.isprintable() else "".join(c if c.isprintable() else "?" for c in line)


def markdown(text: str) -> str:
    return re.sub(r"[\\`*<>\[\]|&$~]|(?<!\w)_|_(?!\w)", r"\\\g<0>", printable(text))


def latex(text: str) -> str:
    return printable(text).translate(str.maketrans(_LATEX))
