"""Escape untrusted text, such as a paper's title, so that a terminal, Markdown or LaTeX shows it as it is."""

import re

_LATEX = {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "±": r"$\pm$",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    # BibTeX counts even the braces that follow a backslash, so they are written as commands.
    "{": r"\textbraceleft{}",
    "}": r"\textbraceright{}",
    **{character: f"\\{character}" for character in "&%$#_"},
}
# This matches control characters, those that change the direction of text, and lone surrogates.
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def without_controls(text: str) -> str:
    """Replace the characters that steer a terminal or reorder its text, and keep all others as they are."""
    return _CONTROLS.sub(lambda match: " " if match[0] in "\t\n\r" else "?", text)


def printable(text: str) -> str:
    """Return the text on one line, with "?" for each character that could steer a terminal or break XML."""
    line = " ".join(text.split())
    return line if line.isprintable() else "".join(c if c.isprintable() else "?" for c in line)


def markdown(text: str) -> str:
    """Return the text on one line, with a backslash before each character that Markdown would interpret."""
    return re.sub(r"[\\`*<>\[\]|&$~]|(?<!\w)_|_(?!\w)", r"\\\g<0>", printable(text))


def latex(text: str) -> str:
    """Return the text on one line, with its special characters escaped for LaTeX and BibTeX."""
    return printable(text).translate(str.maketrans(_LATEX))
