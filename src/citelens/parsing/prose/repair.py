"""Undo typesetting: ligatures, accents set apart from their letters, and hyphens at line ends."""

import re
import unicodedata

BREAK = "\ue003"  # a hyphen at a line's end, until it is known whether the word has one
RAISED, LOWERED = "\ue001", "\ue002"  # around a superscript
SUPERSCRIPT = re.compile(f"{RAISED}.{{0,1000}}?{LOWERED}")

ACCENTS = "´`¨ˆ˜ˇ˘˚¸˙˝¯"
_COMBINING = dict(
    zip(ACCENTS, "\u0301\u0300\u0308\u0302\u0303\u030c\u0306\u030a\u0327\u0307\u030b\u0304", strict=True)
)
# A grave accent that opens a word is a quotation mark.
_ACCENT = re.compile(rf"[{ACCENTS}](?<![\s`(]`)(?<!^`) ?[A-Za-zı]|¸")
# TeX fonts without a Unicode table give ligatures as control codes.
_LIGATURES = dict(
    zip("\x0b\x0c\r\x0e\x0f\x1b\x1c\x1d\x1e\x1fﬀﬁﬂﬃﬄ", ["ff", "fi", "fl", "ffi", "ffl"] * 3, strict=True)
)
_ODD = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\xa0\xadﬀ-ﬄ\u200b\ufffd-\uffff]")
_BROKEN = re.compile(rf"{BREAK}([^\W_]*)")


def repair(text: str) -> str:
    """Line ends are kept."""
    text = _ACCENT.sub(_accented, _ODD.sub(_character, text))
    return text if text.isascii() else unicodedata.normalize("NFC", text)


def _character(match: re.Match[str]) -> str:
    char, around = match[0], match.string[max(0, match.start() - 1) : match.end() + 1]
    if char in _LIGATURES and (char >= "ﬀ" or re.search("[a-z]", around)):
        return _LIGATURES[char]
    return " " if char in "\t\xa0" else "-" if char == "\xad" and around.endswith("\n") else ""


def accented(letter: str, accent: str) -> str:
    """The letter with the accent, if there is such a letter."""
    composed = unicodedata.normalize("NFC", letter.replace("ı", "i") + _COMBINING[accent])
    return composed if len(composed) == 1 else letter


def _accented(match: re.Match[str]) -> str:
    accent, letter = match[0][0], match[0][1:].strip()
    if accent == "¸" and letter not in ("c", "C"):  # a cedilla usually follows its letter
        return _COMBINING[accent] + letter
    return accented(letter, accent)


class Joiner:
    """Joins lines. A word keeps its hyphen if the paper spells it so inside a line."""

    def __init__(self, whole_text: str) -> None:
        self._whole = whole_text.lower()
        pairs = re.finditer(r"-([a-z]+)", self._whole)
        self._hyphenated = {self._whole[max(0, m.start() - 3) : m.end()] for m in pairs}

    def __call__(self, lines: list[str]) -> str:
        text = "\n".join(lines).replace("-\n", BREAK).replace("–\n", "–").replace("\n", " ")
        return _BROKEN.sub(self._mend, text) if BREAK in text else text

    def _mend(self, match: re.Match[str]) -> str:
        before, after = match.string[max(0, match.start() - 3) : match.start()], match[1]
        if after in ("and", "or") or not before[-1:].strip():
            return f"- {after}"
        capitals = before.isupper() and after.isupper()
        inside_word = before[-1].isalpha() and (after[:1].islower() or capitals)
        return after if inside_word and f"{before}-{after}".lower() not in self._hyphenated else f"-{after}"
