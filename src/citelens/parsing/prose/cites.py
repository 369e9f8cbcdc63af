"""Find citation markers in plain prose and link them: author-year, numeric, labelled and superscript."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

from citelens.parsing.limits import MAX_RANGE
from citelens.parsing.prose.entries import PARTICLE, UPPER, YEAR
from citelens.parsing.prose.repair import LOWERED, RAISED, SUPERSCRIPT
from citelens.parsing.record import Paragraph, Reference
from citelens.text.names import normalize_text, surname

Cite = tuple[int, int, str | None]
_NUMBERS = r"(\d{1,6}(?: ?[,;–—−-]{1,2} ?\d{1,6})*)"
_NUMERIC_STYLES = (
    re.compile(rf"\[ ?{_NUMBERS}(?:, [A-Za-z][^\[\]]{{0,25}})? ?\](?: ?[–-] ?\[(\d{{1,6}})\])?"),
    re.compile(rf"{RAISED}{_NUMBERS}{LOWERED}()"),
    re.compile(rf"\((?<!Eq\. \()(?<!quation \()(?<!\w\(){_NUMBERS}\)()"),
)
_BRACKETS = re.compile(r"\[([^\[\]]{2,200})\]")
_YEARS = re.compile(rf"({YEAR})(?<![\d.–-]\d\d\d\d)(?:([a-z])((?:[,;] ?[a-h]\b(?! [a-z]))*))?(?![\w%])")
_NAME = rf"(?:{PARTICLE} )*(?:d['’])?[{UPPER}][\w'’-]+(?: I+\b|,? Jr\.)?"
_NAMES = re.compile(
    rf"\b{_NAME}(?:,? {_NAME}){{0,5}}(?:,? (?:and|&) {_NAME}(?: {_NAME})?)?"
    r"(,? et\.? ?al\.?| and colleagues)?(?:['’]s?)?(,? ?[(\[]|, ?| )$"
)
_ONE_NAME = re.compile(_NAME)
_NEXT_YEAR = re.compile(r"[,;] ?| and ")
MAX_NAMESAKES = 100  # references of one name and year that a marker is compared with


def link_markers(texts: list[str], references: list[Reference], labels: list[str | None]) -> list[Paragraph]:
    by_label = {_squeeze(label): r.key for label, r in zip(labels, references, strict=True) if label}
    numeric = None
    if any(label.isdigit() for label in by_label):
        # Brackets, superscripts or parentheses: whichever reaches most of the list. Equations use the last.
        whole = "\n".join(texts)
        reach = [len({key for _, _, key in _numeric(whole, style, by_label)}) for style in _NUMERIC_STYLES]
        scores = [count * weight for count, weight in zip(reach, (3, 1.5, 1), strict=True)]
        numeric = _NUMERIC_STYLES[scores.index(max(scores))]
    names, paragraphs = _AuthorYear(references), []
    for text in texts:
        if numeric is not _NUMERIC_STYLES[1]:  # then superscripts point to footnotes
            text = SUPERSCRIPT.sub("", text)
        cites = list(_numeric(text, numeric, by_label) if numeric else _labelled(text, by_label))
        taken = {place for start, end, _ in cites for place in range(start, end)}
        cites += [c for c in names.find(text) if c[1] - 1 not in taken and (c[2] or not numeric)]
        text = text.replace(RAISED, "[").replace(LOWERED, "]")
        paragraphs.append(Paragraph(text=text, cites=sorted(cites, key=lambda cite: cite[0])))
    return paragraphs


def _squeeze(label: str) -> str:
    return normalize_text(label) or label


def _numeric(text: str, style: re.Pattern[str], keys: dict[str, str | None]) -> Iterator[Cite]:
    for match in style.finditer(text):
        numbers: list[int] = []
        for part in re.split("[,;]", match[1] + (f"-{match[2]}" if match[2] else "")):
            ends = [int(number) for number in re.findall(r"\d+", part)]
            numbers += ends[:1]
            for first, last in pairwise(ends):
                numbers += range(first + 1, last + 1) if 0 < last - first <= MAX_RANGE else [last]
        # An interval such as [0, 1] or [1, 500] is no marker.
        if 0 not in numbers and max(numbers) <= len(keys) + 3:
            yield from ((*match.span(), keys.get(str(number))) for number in numbers)


def _labelled(text: str, keys: dict[str, str | None]) -> Iterator[Cite]:
    for match in _BRACKETS.finditer(text) if keys else ():
        parts = (
            [match[1]] if _squeeze(match[1]) in keys else re.split(";" if ";" in match[1] else ",", match[1])
        )
        yield from ((*match.span(), keys[_squeeze(part)]) for part in parts if _squeeze(part) in keys)


class _AuthorYear:
    def __init__(self, references: list[Reference]) -> None:
        self._by_name: dict[tuple[str, int | None], list[Reference]] = defaultdict(list)
        for reference in references:
            if reference.authors:
                first = reference.authors[0]
                for word in {surname(first), *map(normalize_text, first.replace(",", " ").split())}:
                    self._by_name[word, reference.year].append(reference)

    def find(self, text: str) -> Iterator[Cite]:
        names, last_end = None, 0
        for year in _YEARS.finditer(text):
            start, end = year.span()
            if not (names and _NEXT_YEAR.fullmatch(text, last_end, start)):  # "Okoro, 2010, 2012"
                names = _NAMES.search(text, max(last_end, start - 90), start)
                if not names:
                    continue
                start = -1
            words = list(
                _ONE_NAME.finditer(text, names.start(), names.start(1) if names[1] else names.start(2))
            )
            end += names[2][-1] in "([" and text[end : end + 1] in (")", "]")
            for suffix in [year[2], *re.findall("[a-h]", year[3] or "")]:
                first, key = self._resolve(words, bool(names[1]), int(year[1]), suffix)
                enclosed = names[2][-1] in "([" or (
                    names[2][0] == "," and text[end : end + 1] in (")", ";", "]")
                )
                if key or names[1] or enclosed:
                    yield (first if start < 0 else start, end, key)
            last_end = end

    def _resolve(
        self, words: list[re.Match[str]], et_al: bool, year: int, suffix: str | None
    ) -> tuple[int, str | None]:
        """Where the names begin, and their reference. Capitalised words may precede the first author."""
        names = [surname(re.sub("['’]s$", "", word[0])) for word in words]
        scored = []
        for index, name in enumerate(names):
            for reference in self._by_name.get((name, year), [])[:MAX_NAMESAKES] if len(name) > 1 else ():
                count, others = len(reference.authors), names[index + 1 :]
                everyone = normalize_text(" ".join(reference.authors))
                shared = sum(other in everyone for other in others)
                if others and not shared and count > 1:
                    continue
                fits = count > 2 if et_al else count == 1 + len(others)
                score = 2 * shared + fits + (name == surname(reference.authors[0]))
                scored.append((score + 4 * (reference.suffix == suffix), words[index].start(), reference))
        if not scored:
            joined = len(words) > 1 and re.search(
                "and|&", words[0].string[words[-2].end() : words[-1].start()]
            )
            return words[-2 if joined else -1].start(), None
        best_score = max(score for score, _, _ in scored)
        best = [entry for entry in scored if entry[0] == best_score]
        # Where the list gives no letters, "2010b" is the second of its kind.
        _, start, reference = best[min(ord(suffix or "a") - ord("a"), len(best) - 1)]
        return start, reference.key
