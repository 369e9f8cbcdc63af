"""Undo the effects of typesetting on text: ligatures, accents apart from their letters, and hyphenation.

The PDF and plain-text readers repair a paper's whole text first, and later join its lines into paragraphs.
Characters from Unicode's private-use area serve as temporary marks in the text.
"""

import re
import unicodedata

from citelens.parsing.prose.ligatures import restore_ligatures

BREAK = "\ue003"  # This stands for a hyphen at a line's end, until it is known whether the word has one.
SUPERSCRIPT_START = "\ue001"  # The PDF backends put this before a superscript number.
SUPERSCRIPT_END = "\ue002"  # They put this after it.
# This matches a whole superscript with its two marks.
SUPERSCRIPT = re.compile(f"{SUPERSCRIPT_START}.{{0,1000}}?{SUPERSCRIPT_END}")

ACCENTS = "´`¨ˆ˜ˇ˘˚¸˙˝¯"
# This maps each free-standing accent to the combining character that puts it on a letter.
_COMBINING = dict(
    zip(ACCENTS, "\u0301\u0300\u0308\u0302\u0303\u030c\u0306\u030a\u0327\u0307\u030b\u0304", strict=True)
)
# This matches an accent and the letter after it, such as the "¨u" of "M¨uller", or a lone cedilla. A grave
# accent that opens a word is a quotation mark.
_ACCENT = re.compile(rf"[{ACCENTS}](?<![\s`(]`)(?<!^`) ?[A-Za-zı]|¸")
# TeX fonts without a Unicode table give ligatures as control codes.
_LIGATURES = dict(
    zip("\x0b\x0c\r\x0e\x0f\x1b\x1c\x1d\x1e\x1fﬀﬁﬂﬃﬄ", ["ff", "fi", "fl", "ffi", "ffl"] * 3, strict=True)
)
_SPACES = "\t\xa0\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a\u202f"
_HYPHENS = "\u2010\u2011"
# This matches control codes, ligatures, unusual spaces and hyphens, and invalid characters.
_SPECIAL = re.compile(f"[\x00-\x08\x0b-\x1f\x7f-\x9f\xadﬀ-ﬄ\u200b\ufeff\ufffd-\uffff{_SPACES}{_HYPHENS}]")
_SPACE_RUN = re.compile("  +")
# This matches a hyphen at a line's end, and the rest of the word from the next line.
_BROKEN = re.compile(rf"{BREAK}([^\W_]*)")


def repair(text: str) -> str:
    """Return the text with ligatures expanded, accents combined and control codes removed, line for line."""
    text = _ACCENT.sub(_combine_accent, _SPACE_RUN.sub(" ", _SPECIAL.sub(_replace_special, text)))
    return text if text.isascii() else unicodedata.normalize("NFC", restore_ligatures(text))


def _replace_special(match: re.Match[str]) -> str:
    """Return the plain text for a special character. A control code is a ligature only beside a letter."""
    char = match[0]
    around = match.string[max(0, match.start() - 1) : match.end() + 1]
    if char in _LIGATURES and (char >= "ﬀ" or re.search("[a-z]", around)):
        return _LIGATURES[char]
    if char in _SPACES:
        return " "
    if char in _HYPHENS:
        return "-"
    if char == "\xad" and around.endswith("\n"):  # A soft hyphen is visible only at a line's end.
        return "-"
    return ""


def accented(letter: str, accent: str) -> str:
    """Return the letter with the accent, or without it if Unicode has no such letter."""
    composed = unicodedata.normalize("NFC", letter.replace("ı", "i") + _COMBINING[accent])
    return composed if len(composed) == 1 else letter


def _combine_accent(match: re.Match[str]) -> str:
    """Return the text for a free-standing accent and the letter after it."""
    accent, letter = match[0][0], match[0][1:].strip()
    if accent == "¸" and letter not in ("c", "C"):  # A cedilla usually follows its letter.
        return _COMBINING[accent] + letter
    return accented(letter, accent)


class Joiner:
    """A function that joins lines of one paper, and removes the hyphens that only broke a word.

    A broken word keeps its hyphen if the paper also writes it with one inside a line.
    """

    def __init__(self, whole_text: str) -> None:
        text = whole_text.lower()
        hyphens = re.finditer(r"-([a-z]+)", text)
        # Each hyphen is stored with three characters before it and the word after it, as in "ell-known".
        self._hyphenated = {text[max(0, hyphen.start() - 3) : hyphen.end()] for hyphen in hyphens}

    def __call__(self, lines: list[str]) -> str:
        """Return the lines as one string."""
        text = "\n".join(lines).replace("-\n", BREAK).replace("–\n", "–").replace("\n", " ")
        return _BROKEN.sub(self._rejoin, text) if BREAK in text else text

    def _rejoin(self, match: re.Match[str]) -> str:
        """Return the rest of a broken word, with the hyphen before it if that belongs to the text."""
        before = match.string[max(0, match.start() - 3) : match.start()]
        after = match[1]
        if after in ("and", "or") or not before[-1:].strip():  # "pre- and post-", or a dash
            return f"- {after}"
        in_capitals = before.isupper() and after.isupper()
        inside_word = before[-1].isalpha() and (after[:1].islower() or in_capitals)
        if inside_word and f"{before}-{after}".lower() not in self._hyphenated:
            return after
        return f"-{after}"
