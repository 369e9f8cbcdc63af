"""Find author-year citation markers, such as "Okoro et al. (2010)", and link them to the reference list.

Each citation is (start, end, key): the marker's span in its paragraph, and the key of the reference, or None
if no reference fits.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from citelens.parsing.prose.author_lists import PARTICLE, UPPER, YEAR
from citelens.parsing.record import Reference
from citelens.text.names import normalize_text, surname

Cite = tuple[int, int, str | None]
# This matches "2010" or "2010a, b", but not the end of "2008-2010". The groups are the year, its first
# letter, and its further letters.
_YEARS = re.compile(rf"({YEAR})(?<![\d.–-]\d\d\d\d)(?:([a-z])((?:[,;] ?[a-h]\b(?! [a-z]))*))?(?![\w%])")
# This matches a surname, such as "Okoro", "van der Lind" or "d'Arc Jr.".
_NAME = rf"(?:{PARTICLE} )*(?:d['’])?[{UPPER}][\w'’-]+(?: I+\b|,? Jr\.)?"
_AND = r"(?:,? (?:and|&|und|et|y|e) | ?/ ?)"
# This matches the names that end just before a year, such as "Okoro and Lind (" or "Okoro et al., ". Group 1
# is the "et al.", and group 2 is what separates the names from the year.
_NAMES = re.compile(
    rf"\b{_NAME}(?:(?:,? |/){_NAME}){{0,5}}"
    rf"(?:{_AND}(?:{PARTICLE} [A-Z]\. )?{_NAME}(?: {_NAME})?)?(?:,? (?:[A-Z]\. ?){{1,3}})?"
    r"(,? ?(?:et\.? ?al\.?|and colleagues|and co-?workers|u\. ?a\.|y cols?\.|e cols?\.))?"
    r"(?:['’]s?)?(,? ?[(\[]|, ?| )$"
)
_ONE_NAME = re.compile(_NAME)
# This matches what stands between the years of "Okoro, 2010, 2012" or "Okoro (2010 and 2012)".
_NEXT_YEAR = re.compile(r"[,;] ?| and ")
MAX_NAMESAKES = 100  # A marker is compared with at most this many references of one name and year.


class _Candidate(NamedTuple):
    """A reference that an author-year marker may cite."""

    score: int
    start: int  # where its first author's name begins in the text
    key: str | None


class AuthorYearLinker:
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
