"""Restore the ligatures that a font gives as private-use characters, such as the "fi" of "signi\\ue103cant".

No table says which letters such a character stands for. So each possible ligature is tried in the words that
hold the character, and the one that most often gives a common English stem wins.
"""

import re
from collections import defaultdict

# Each ligature has stems of words that are common in research papers.
_STEMS = {
    "fi": r"ifi[ce]|first|fin[adei]|field|figu|fil[elmt]|efici|efit|fi[tx]|confi|fib[er]|five|fish",
    "fl": r"flu|flow|flect|flex|flat|flam|flict|flo[ao]|fly",
    "ff": r"[ie]ffe|[ou]ffer|ffect|ffus|ffort|ffs|off\b|ffor|ffold",
    "ffi": r"ffici|ffic[au]|ffini|office|affic",
    "ffl": r"[uoa]ffl[eiu]",
    "ft": r"after|often|[ie]ft|[oa]ft\b|softw",
    "ti": r"tion|tive|ati[nco]|time|isti|ntif|ulti|tial|ties|rtic",
    "tt": r"[aei]tte[rndm]|ttle|ttri|ttom|ttac",
    "tti": r"[ieu]tting|attice",
    "Th": r"\bTh(?:e|is|ese|us|ere|at|ey)\b",
}
# This matches a private-use character other than this package's own marks. Word also writes the ligatures
# "ti", "tt" and "ft" of some fonts as the three Latin letters here.
_UNKNOWN = re.compile("[\ue004-\uf8ffƟƩŌ]")
MAX_SAMPLES = 200  # At most this many occurrences of a character are tried.


def restore_ligatures(text: str) -> str:
    """Return the text with each unknown ligature as its letters, and other private-use characters removed."""
    contexts: dict[str, list[tuple[str, str]]] = defaultdict(list)
    for match in _UNKNOWN.finditer(text):
        if len(contexts[match[0]]) < MAX_SAMPLES:
            start, end = match.span()
            contexts[match[0]].append((text[max(0, start - 4) : start], text[end : end + 5]))
    letters = {char: _best_ligature(found) or char * char.isalpha() for char, found in contexts.items()}
    return _UNKNOWN.sub(lambda match: letters[match[0]], text) if letters else text


def _best_ligature(contexts: list[tuple[str, str]]) -> str | None:
    """Return the ligature that completes the most of these texts before and after it, or None if few."""

    def count_stems(ligature: str) -> int:
        return sum(
            any(
                stem.start() < len(before) + len(ligature) and stem.end() > len(before)
                for stem in re.finditer(_STEMS[ligature], before + ligature + after)
            )
            for before, after in contexts
            if before[-1:].islower() or after[:1].islower()
        )

    best = max(_STEMS, key=count_stems)
    return best if count_stems(best) > len(contexts) / 4 else None
