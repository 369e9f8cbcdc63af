"""Tell headings from other lines that start with a number: the real ones count upwards."""

import re
from typing import NamedTuple

NUMBERED = re.compile(r"((?:\d{1,2}|[IVX]{1,5}|[A-Z])(?:\.\d{1,2}){0,3})(?:\.\s*|\s+)(?=[\"“‘(]?\d?[^\W\d_])")
REFERENCES = re.compile(
    r"(?i)\W*(?:[\dIVX]+\W*)?(?:r ?e ?f ?e ?r ?e ?n ?c ?e ?s?(?: cited| and notes)?|bibliography"
    r"|(?:literature|works) cited|bibliographical references|références)\W*"
)
APPENDIX = re.compile(r"(?i)(?:[A-Z]\.? )?(?:appendi(?:x|ces)|supplementa(?:ry|l) (?:material|information))")
USUAL = re.compile(
    r"(?i)(?:introduction|background|(?:related|previous|future) works?|(?:materials? and )?methods?"
    r"|methodology|experiments?|evaluation|results(?: and discussion)?|discussion|summary"
    r"|conclusions?(?: and future work)?|acknowledge?ments?|limitations)\b"
)
_ROMAN = ["I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX", "X", "XI", "XII", "XIII", "XIV", "XV"]
SKIP_COST = 1.5
MAX_CHAINS = 300  # that are followed at once; a paper has fewer distinct heading numbers


class Candidate(NamedTuple):
    place: int
    number: str
    weight: float  # how much it looks like a heading; about 1 to 4


class _Chain(NamedTuple):
    """Rising headings as a linked list, so that a chain is extended without being copied."""

    weight: float
    place: int = 0
    level: int = 0
    before: "_Chain | None" = None


def count_upwards(candidates: list[Candidate], lettered: bool = False) -> dict[int, int]:
    """The level at each place of the weightiest rising chain: 1, 2, 2.1; I, A, B, II; or A, A.1."""
    if lettered:
        return _chain([(c, _parts(c.number)) for c in candidates if re.match(r"[A-Z](\.|$)", c.number)])[1]
    arabic = _chain([(c, _parts(c.number)) for c in candidates if c.number[0].isdigit()])
    roman = _chain([(c, (_ROMAN.index(c.number) + 1,)) for c in candidates if c.number in _ROMAN])
    if arabic[0] >= roman[0] or len(roman[1]) < 2:
        return arabic[1]
    levels, starts = dict(roman[1]), sorted(roman[1])
    for start, end in zip(starts, [*starts[1:], candidates[-1].place + 1], strict=True):
        inside = [c for c in candidates if start < c.place < end]
        levels |= {place: level + 1 for place, level in count_upwards(inside, lettered=True).items()}
    return levels


def _parts(number: str) -> tuple[int, ...]:
    parts = [int(part) if part.isdigit() else ord(part[0]) - ord("A") + 1 for part in number.split(".")]
    return tuple(parts[:-1] if len(parts) > 1 and not parts[-1] else parts)  # "2.0" is "2"


def _skipped(last: tuple[int, ...], number: tuple[int, ...]) -> int | None:
    """How many headings are missing between the two, or None if the second cannot follow the first."""
    for depth, part in enumerate(number):
        before = last[depth] if depth < len(last) else 0
        if part != before:
            return part - before - 1 + sum(number[depth + 1 :]) if part > before else None
    return 0 if number == (0,) and not last else None


def _chain(candidates: list[tuple[Candidate, tuple[int, ...]]]) -> tuple[float, dict[int, int]]:
    best: dict[tuple[int, ...], _Chain] = {(): _Chain(0)}  # by the chain's last number
    for candidate, number in candidates:
        gaps = ((_skipped(last, number), chain) for last, chain in best.items())
        options = [
            (chain.weight - SKIP_COST * gap, chain) for gap, chain in gaps if gap is not None and gap < 5
        ]
        if options:
            weight, before = max(options, key=lambda option: option[0])
            if number not in best or weight + candidate.weight > best[number].weight:
                best[number] = _Chain(weight + candidate.weight, candidate.place, len(number), before)
        if len(best) > MAX_CHAINS:
            del best[min(best, key=lambda last: best[last].weight)]
    link = winner = max(best.values(), key=lambda chain: chain.weight)
    levels = []
    while link.before is not None:
        levels.append((link.place, link.level))
        link = link.before
    return winner.weight, dict(reversed(levels))
