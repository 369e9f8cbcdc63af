"""Find the citation markers in the paragraphs of a PDF or plain text, and link them to the reference list.

A marker is numeric ("[3]", "(3)" or a superscript), a label ("[OL10]"), or author-year ("Okoro, 2010"). Each
citation is stored as (start, end, key): the marker's span in its paragraph, and the key of the reference, or
None if no reference fits. The PDF reader has put superscripts between two special characters.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from citelens.parsing.limits import MAX_RANGE
from citelens.parsing.prose.author_lists import PARTICLE, UPPER, YEAR
from citelens.parsing.prose.repair import SUPERSCRIPT, SUPERSCRIPT_END, SUPERSCRIPT_START
from citelens.parsing.record import Paragraph, Reference
from citelens.text.names import normalize_text, surname

Cite = tuple[int, int, str | None]
# This matches a list of numbers and ranges, such as "3, 5-7", and the parts of an entry, as in "3a,c, 5".
_NUMBER = r"\d{1,6}(?:[a-z](?: ?[,–-] ?[a-z]\b)*)?"
_NUMBERS = rf"({_NUMBER}(?:(?: ?[,;–—−-]{{1,2}} ?|,? and ){_NUMBER})*)"
# In each numeric style, group 1 holds the numbers, and group 2 the end of a range that is written "[3]-[7]".
# This matches "[3, 5-7]", "[3, Theorem 2]" or "[3]-[7]", but not the index in "x[3]".
_IN_BRACKETS = re.compile(
    rf"\[(?<![ (/][a-z]\[) ?{_NUMBERS}(?:, [A-Za-z][^\[\]]{{0,25}})? ?\](?: ?[–-] ?\[(\d{{1,6}})\])?"
)
# This matches a superscript, but not one that opens an affiliation. Such papers also write "(ref. 3)".
_IN_SUPERSCRIPT = re.compile(
    rf"(?:{SUPERSCRIPT_START}(?!(?<= .)\d+{SUPERSCRIPT_END}[A-Z])|[Rr]efs?\.? )"
    rf"{_NUMBERS}(?:{SUPERSCRIPT_END}|\b)()"
)
# This matches "(3, 5)", but not in "Eq. (3)", "f(3)" or "(3a)".
_IN_PARENTHESES = re.compile(rf"\((?<!Eq\. \()(?<!quation \()(?<!\w\()(?!\d+[a-z]\)){_NUMBERS}\)()")
# The weights favour the styles that have fewer other uses. Footnotes and equations use the last two.
_STYLE_WEIGHTS = {_IN_BRACKETS: 3, _IN_SUPERSCRIPT: 1.5, _IN_PARENTHESES: 1}
# This matches any short text in brackets, such as "[OL10; Lin12]".
_BRACKETS = re.compile(r"\[([^\[\]]{2,200})\]")
# This matches "2010" or "2010a, b", but not the end of "2008-2010". The groups are the year, its first
# letter, and its further letters.
_YEARS = re.compile(rf"({YEAR})(?<![\d.–-]\d\d\d\d)(?:([a-z])((?:[,;] ?[a-h]\b(?! [a-z]))*))?(?![\w%])")
# This matches a surname, such as "Okoro", "van der Lind" or "d'Arc Jr.".
_NAME = rf"(?:{PARTICLE} )*(?:d['’])?[{UPPER}][\w'’-]+(?: I+\b|,? Jr\.)?"
# This matches the names that end just before a year, such as "Okoro and Lind (" or "Okoro et al., ". Group 1
# is the "et al.", and group 2 is what separates the names from the year.
_AND = r"(?:,? (?:and|&|und|et|y|e) | ?/ ?)"
_NAMES = re.compile(
    rf"\b{_NAME}(?:(?:,? |/){_NAME}){{0,5}}(?:{_AND}{_NAME}(?: {_NAME})?)?(?:,? (?:[A-Z]\. ?){{1,3}})?"
    r"(,? ?(?:et\.? ?al\.?|and colleagues|and co-?workers|u\. ?a\.|y cols?\.|e cols?\.))?"
    r"(?:['’]s?)?(,? ?[(\[]|, ?| )$"
)
_ONE_NAME = re.compile(_NAME)
# This matches what stands between the years of "Okoro, 2010, 2012" or "Okoro (2010 and 2012)".
_NEXT_YEAR = re.compile(r"[,;] ?| and ")
MIN_CITED_WORKS = 4  # Fewer markers than this may be footnotes or intervals.
MIN_LISTED_SHARE = 0.6  # A list with less than this share of the works that the text cites is incomplete.
MAX_NAMESAKES = 100  # A marker is compared with at most this many references of one name and year.


def link_markers(texts: list[str], references: list[Reference], labels: list[str | None]) -> list[Paragraph]:
    """Return each text as a paragraph with its citations. `labels` has each reference's label, or None."""
    keys = {
        _normalize_label(label): reference.key
        for label, reference in zip(labels, references, strict=True)
        if label
    }
    numeric_style = _choose_numeric_style(texts, keys)
    author_year = _AuthorYearLinker(references)
    paragraphs = []
    for text in texts:
        if numeric_style is not _IN_SUPERSCRIPT:  # Then superscripts point to footnotes.
            text = SUPERSCRIPT.sub("", text)
        if numeric_style:
            cites = list(_numeric_cites(text, numeric_style, keys))
        else:
            cites = list(_labelled_cites(text, keys))
        covered = {offset for start, end, _ in cites for offset in range(start, end)}
        for start, end, key in author_year.find(text):
            # In a paper that cites by number, a name and year count only if they fit a reference.
            if end - 1 not in covered and (key or not numeric_style):
                cites.append((start, end, key))
        text = text.replace(SUPERSCRIPT_START, "[").replace(SUPERSCRIPT_END, "]")
        paragraphs.append(Paragraph(text=text, cites=sorted(cites, key=lambda cite: cite[0])))
    return paragraphs


def is_list_incomplete(texts: list[str], linked: list[Paragraph], n_references: int) -> bool:
    """Return whether the text cites far more works than the reference list has, or has markers but no list.

    `texts` are the paragraphs as they were read, and `linked` are the same with their citations.
    """
    whole_text = "\n".join(texts)
    n_needed = max(_count_cited_numbers(whole_text, style) for style in (_IN_BRACKETS, _IN_SUPERSCRIPT))
    cited_keys = {key for paragraph in linked for _, _, key in paragraph.cites if key}
    if len(cited_keys) > 0.8 * n_references > 0 and n_needed > n_references:
        # In a paper that cites by name, the superscripts are footnotes, however many they are.
        cites_by_name = any(p.text[end - 1].isalnum() for p in linked for _, end, key in p.cites[:1] if key)
        n_needed = 0 if cites_by_name else n_needed
    unknown = {
        normalize_text(paragraph.text[start:end])
        for paragraph in linked
        for start, end, key in paragraph.cites
        if key is None and paragraph.text[start].isalpha()
    }
    n_needed = max(n_needed, len(cited_keys) + len(unknown))
    return n_needed >= MIN_CITED_WORKS and n_references < MIN_LISTED_SHARE * n_needed


def _count_cited_numbers(text: str, style: re.Pattern[str]) -> int:
    """Count the distinct numbers in markers of this style, as far as they rise without a wide gap."""
    numbers = sorted({number for match in style.finditer(text) for number in _cited_numbers(match)})
    return next((index for index, number in enumerate(numbers) if number > 2 * index + 10), len(numbers))


def _choose_numeric_style(texts: list[str], keys: dict[str, str | None]) -> re.Pattern[str] | None:
    """Return the numeric style that cites the most references, by weight, or None if they have no numbers."""
    if not any(label.isdigit() for label in keys):
        return None
    whole_text = "\n".join(texts)

    def score(style: re.Pattern[str]) -> float:
        cited = {key for _, _, key in _numeric_cites(whole_text, style, keys)}
        return len(cited) * _STYLE_WEIGHTS[style]

    return max(_STYLE_WEIGHTS, key=score)


def _normalize_label(label: str) -> str:
    """Return the label in lower case without spaces or punctuation, unless nothing would be left."""
    return normalize_text(label) or label


def _numeric_cites(text: str, style: re.Pattern[str], keys: dict[str, str | None]) -> Iterator[Cite]:
    """Yield a citation for each number in markers of this style. `keys` maps labels to references' keys."""
    for match in style.finditer(text):
        numbers = _cited_numbers(match)
        # An interval such as [0, 1] or [1, 500] is no marker.
        if 0 not in numbers and max(numbers) <= len(keys) + 3:
            yield from ((*match.span(), keys.get(str(number))) for number in numbers)


def _cited_numbers(marker: re.Match[str]) -> list[int]:
    """Return the numbers in a numeric marker, with its ranges filled in."""
    numbers: list[int] = []
    for part in re.split("[,;]|and", marker[1] + (f"-{marker[2]}" if marker[2] else "")):
        ends = [int(number) for number in re.findall(r"\d+", part)]
        numbers += ends[:1]
        for first, last in pairwise(ends):
            numbers += range(first + 1, last + 1) if 0 < last - first <= MAX_RANGE else [last]
    return numbers


def _labelled_cites(text: str, keys: dict[str, str | None]) -> Iterator[Cite]:
    """Yield a citation for each known label in brackets. `keys` maps labels to references' keys."""
    if not keys:
        return
    for match in _BRACKETS.finditer(text):
        content = match[1]
        # A single label may hold a comma, as "Okoro, 2010" does.
        separator = ";" if ";" in content else ","
        parts = [content] if _normalize_label(content) in keys else content.split(separator)
        for label in map(_normalize_label, parts):
            if label in keys:
                yield match.start(), match.end(), keys[label]


class _Candidate(NamedTuple):
    """A reference that an author-year marker may cite."""

    score: int
    start: int  # where its first author's name begins in the text
    key: str | None


class _AuthorYearLinker:
    """Links markers such as "Okoro et al. (2010)" to references, by their first author and year."""

    def __init__(self, references: list[Reference]) -> None:
        self._by_name_and_year: dict[tuple[str, int | None], list[Reference]] = defaultdict(list)
        for reference in references:
            if reference.authors:
                # Any word of the first author's name may cite it, and so may an institution's acronym.
                first = reference.authors[0]
                words = re.findall("[^ ,/]+", first)
                acronym = "".join(word[0] for word in words if word.istitle()) if len(words) > 2 else ""
                for word in {surname(first), acronym.lower(), *map(normalize_text, words)}:
                    self._by_name_and_year[word, reference.year].append(reference)

    def find(self, text: str) -> Iterator[Cite]:
        """Yield the text's author-year citations, by finding each year and the names before it."""
        names = None
        last_end = 0
        for year in _YEARS.finditer(text):
            year_start, end = year.span()
            # The second year of "Okoro, 2010, 2012" shares the names of the first.
            shares_names = names and _NEXT_YEAR.fullmatch(text, last_end, year_start)
            if not shares_names:
                names = _NAMES.search(text, max(last_end, year_start - 90), year_start)
            if not names:
                continue
            has_et_al = bool(names[1])
            separator = names[2]
            words = list(_ONE_NAME.finditer(text, names.start(), names.start(1 if has_et_al else 2)))
            year_in_brackets = separator[-1] in "(["
            if year_in_brackets and text[end : end + 1] in (")", "]"):
                end += 1
            is_enclosed = year_in_brackets or (separator[0] == "," and text[end : end + 1] in (")", ";", "]"))
            for suffix in [year[2], *re.findall("[a-h]", year[3] or "")]:
                names_start, key = self._resolve(words, has_et_al, int(year[1]), suffix)
                # Without a reference, only the form tells a citation from a phrase such as "March 2010".
                if key or has_et_al or is_enclosed:
                    yield (year_start if shares_names else names_start, end, key)
            last_end = end

    def _resolve(
        self, words: list[re.Match[str]], has_et_al: bool, year: int, suffix: str | None
    ) -> tuple[int, str | None]:
        """Return where the authors' names begin, and the key of the reference that fits best, or None.

        Other capitalised words may precede the first author, so each word is tried as that author. `suffix`
        is the b of "2010b".
        """
        names = [surname(re.sub("['’]s$", "", word[0])) for word in words]
        candidates = []
        for index, name in enumerate(names):
            if len(name) <= 1:
                continue
            for reference in self._by_name_and_year.get((name, year), [])[:MAX_NAMESAKES]:
                score = _match_score(reference, name, names[index + 1 :], has_et_al, suffix)
                if score is not None:
                    candidates.append(_Candidate(score, words[index].start(), reference.key))
        if not candidates:
            # The marker is then the last name, or the last two if "and" joins them.
            text = words[0].string
            if len(words) > 1 and re.search("[au]nd|[&/]", text[words[-2].end() : words[-1].start()]):
                return words[-2].start(), None
            return words[-1].start(), None
        best_score = max(candidate.score for candidate in candidates)
        best = [candidate for candidate in candidates if candidate.score == best_score]
        # Where the list gives no letters, "2010b" is the second of its kind.
        chosen = best[min(ord(suffix or "a") - ord("a"), len(best) - 1)]
        return chosen.start, chosen.key


def _match_score(
    reference: Reference, first_author: str, coauthors: list[str], has_et_al: bool, suffix: str | None
) -> int | None:
    """Score how well a reference fits a marker's names and suffix, or return None if coauthors differ."""
    n_authors = len(reference.authors)
    all_authors = normalize_text(" ".join(reference.authors))
    n_shared = sum(coauthor in all_authors for coauthor in coauthors)
    if coauthors and not n_shared and n_authors > 1:
        return None
    score = 2 * n_shared
    count_fits = n_authors > 2 if has_et_al else n_authors == 1 + len(coauthors)
    if count_fits:
        score += 1
    if first_author == surname(reference.authors[0]):
        score += 1
    if reference.suffix == suffix:
        score += 4
    return score
