"""Tell numbered headings from other lines that start with a number, such as list items and table rows.

Real headings count upwards. The PDF and text readers give each candidate line a weight, and dynamic
programming finds the chain of rising numbers with the greatest total weight, less a penalty for each number
that it skips. The patterns for well-known headings are here too.
"""

import re
from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

# This matches the number before a heading's words, such as "2.1 ", "IV. " or "A.1 ".
NUMBERED = re.compile(
    r"((?:\d{1,2}|[IVX]{1,5}|[A-Z])(?:\.\d{1,2}){0,3})(?:\.?\s?\|\s?|\.\s*|\s+)(?=[\"“‘(]?\d?[^\W\d_])"
)
# This matches the heading of a reference list, such as "7. References" or "Literature Cited".
REFERENCES = re.compile(
    r"(?i)\W*(?:[\dIVX]+\W*)?(?:(?:notes (?:and|&)|supplementa(?:ry|l)"
    r"|methods?|additional|cited|list of|si) )?"
    r"(?:r ?e ?f ?e ?r ?e ?n ?c ?e ?s?(?: cited| (?:and|&) (?:foot)?notes| list)?|(?:literature|works) cited"
    r"|bibliogra(?:phy|phie|f[ií]a|fie)|bibliographical references|références(?: bibliographiques)?"
    r"|refer[eê]ncias(?: bibliogr[aá]ficas)?|literatura(?: citada)?|riferimenti bibliografici|referenties"
    r"|(?:literatur|quellen)(?:verzeichnis|liste|angaben)?|referenzen|literatuur|referenser|referanser"
    r"|kaynak(?:lar|ça)|piśmiennictwo|daftar pustaka|список литературы|литература|参考文献)\W*"
)
# This matches the start of an appendix's heading, such as "A Appendix" or "Supplementary Material".
APPENDIX = re.compile(r"(?i)(?:[A-Z]\.? )?(?:appendi(?:x|ces)|supplementa(?:ry|l) (?:material|information))")
# This matches the abstract's heading, such as "Abstract—", "A B S T R A C T", or "Summary" alone on a line.
ABSTRACT = re.compile(
    r"^[■▪ ]*(?:A ?b ?s ?t ?r ?a ?c ?t(?![a-z])|A ?B ?S ?T ?R ?A ?C ?T(?![A-Z])|a ?b ?s ?t ?r ?a ?c ?t$"
    r"|SUMMARY\b|CONSPECTUS"
    r"|(?=[A-Z])(?i:s ?u ?m ?m ?a ?r ?y|synopsis|zusammenfassung|resum(?:o|en)|résumé|riassunto)"
    r"(?= ?[.:—–-]|$))[ .:|—–-]*"
)
# This matches the start of a list that follows the abstract, such as "Keywords" or "Index Terms".
AFTER_ABSTRACT = re.compile(
    r"(?i)\W*(?:k ?e ?y[ -]?w ?o ?r ?d ?s?\b|index terms|categories and subject|ccs concepts|general terms"
    r"|pacs\b|jel (?:class|code)|(?:\d{4} )?mathematics subject|palavras.chave|palabras clave|mots.cl[ée]"
    r"|schlüsselwörter)"
)
# This matches the whole heading of a paper's first section, such as "1 | INTRODUCTION".
INTRODUCTION = re.compile(
    r"(?:[1I]\b|\W)*(?=[A-Z])(?i:i ?ntroduc(?:tion|ción)|introdução|einleitung|einführung)\W*"
    r"|1\W+(?i:background)"
)
# This matches headings that many papers have, such as "Introduction" or "Materials and Methods".
STANDARD_HEADING = re.compile(
    r"(?i)(?:introduction|background|(?:related|previous|future) works?|(?:materials? and )?methods?"
    r"|methodology|experiments?|evaluation|results(?: and discussion)?|discussion|summary"
    r"|conclusions?(?: and future work)?|acknowledge?ments?|limitations)\b"
)
_ROMAN = ["I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX", "X", "XI", "XII", "XIII", "XIV", "XV"]
SKIP_COST = 1.5  # A chain loses this much weight for each heading that it skips.
MAX_SKIPPED = 4  # At most this many headings may be missing in a row.
MAX_CHAINS = 300  # This many chains are followed at once. A paper has fewer distinct heading numbers.


class Candidate(NamedTuple):
    """A line that starts with a number, and may be a heading."""

    line: int  # the line's index
    number: str  # as printed, such as "2.1"
    weight: float  # how much it looks like a heading, from about 1 to 4


class _Chain(NamedTuple):
    """A chain of rising headings, as a linked list, so that it is extended without being copied."""

    weight: float  # of the whole chain
    line: int = 0  # of its last heading
    level: int = 0  # of its last heading
    before: "_Chain | None" = None


def select_headings(candidates: list[Candidate], lettered: bool = False) -> dict[int, int]:
    """Choose the candidates that are headings, and return each one's level by the index of its line.

    Headings are numbered 1, 2, 2.1, or I, A, B, II. With `lettered` they are numbered A, A.1, B.
    """
    if lettered:
        letters = [candidate for candidate in candidates if re.match(r"[A-Z](\.|$)", candidate.number)]
        _, levels = _best_chain(letters, _parse_number)
        return levels
    arabic = [candidate for candidate in candidates if candidate.number[0].isdigit()]
    roman = [candidate for candidate in candidates if candidate.number in _ROMAN]
    arabic_weight, arabic_levels = _best_chain(arabic, _parse_number)
    roman_weight, levels = _best_chain(roman, _parse_roman)
    if arabic_weight >= roman_weight or len(levels) < 2:
        return arabic_levels
    # Each section with a Roman numeral has its subsections lettered from A.
    for start, end in pairwise([*sorted(levels), candidates[-1].line + 1]):
        inside = [candidate for candidate in candidates if start < candidate.line < end]
        for line, level in select_headings(inside, lettered=True).items():
            levels[line] = level + 1
    return levels


def _parse_number(number: str) -> tuple[int, ...]:
    """Return the number's parts: (2, 1) for "2.1" and for "B.1"."""
    parts = [int(part) if part.isdigit() else ord(part[0]) - ord("A") + 1 for part in number.split(".")]
    return tuple(parts[:-1] if len(parts) > 1 and not parts[-1] else parts)  # "2.0" is "2".


def _parse_roman(number: str) -> tuple[int, ...]:
    return (_ROMAN.index(number) + 1,)


def _count_skipped(last: tuple[int, ...], number: tuple[int, ...]) -> int | None:
    """Return how many headings are missing between two numbers, or None if the second cannot follow."""
    for depth, part in enumerate(number):
        before = last[depth] if depth < len(last) else 0
        if part != before:
            return part - before - 1 + sum(number[depth + 1 :]) if part > before else None
    return 0 if number == (0,) and not last else None


def _best_chain(
    candidates: list[Candidate], parse_number: Callable[[str], tuple[int, ...]]
) -> tuple[float, dict[int, int]]:
    """Return the weight of the best chain of rising numbers, and its headings' levels by line."""
    best: dict[tuple[int, ...], _Chain] = {(): _Chain(0)}  # the best chain that ends in each number
    for candidate in candidates:
        number = parse_number(candidate.number)
        options = []
        for last, chain in best.items():
            n_skipped = _count_skipped(last, number)
            if n_skipped is not None and n_skipped <= MAX_SKIPPED:
                options.append((chain.weight - SKIP_COST * n_skipped, chain))
        if options:
            weight, before = max(options, key=lambda option: option[0])
            weight += candidate.weight
            if number not in best or weight > best[number].weight:
                best[number] = _Chain(weight, candidate.line, len(number), before)
        if len(best) > MAX_CHAINS:
            del best[min(best, key=lambda last: best[last].weight)]
    link = winner = max(best.values(), key=lambda chain: chain.weight)
    levels = []
    while link.before is not None:
        levels.append((link.line, link.level))
        link = link.before
    return winner.weight, dict(reversed(levels))
