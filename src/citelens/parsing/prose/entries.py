"""One entry of a reference list: its authors, year, title, DOI and arXiv id."""

import re
from typing import Any, NamedTuple

from citelens.parsing.record import Reference

UPPER = "A-ZÀ-ÞĀ-ſ"
PARTICLE = r"(?:v[ao]n|de[nrl]?|d[aiuo]s?|della|l[ae]|te[nr]|el|al|bin)"
YEAR = r"(?:1[89]|20)\d\d"
_WORD = rf"(?!In\b)(?:d['’])?[{UPPER}][^\W\d_]*+(?:[-'’][^\W\d_]++)*+(?<![\s.-][A-Z])(?<!^[A-Z])"
_SURNAME = rf"(?:{PARTICLE} ){{0,2}}{_WORD}(?: (?:{PARTICLE} ){{0,2}}{_WORD}){{0,3}}"
_INITIALS = rf"(?:[{UPPER}](?:-[A-Za-z])?\.(?: ?-?[{UPPER}]\.|-[a-z]\.){{0,3}})"
_JUNIOR = r"(?:,? (?:Jr\.?|III?\b))?"
_GIVEN_FIRST = (
    rf"(?:{_WORD}(?: \w\w?\w?-\w+)? |{_INITIALS} ?|[A-Z] ){{1,3}}(?:[a-z]+-{_WORD} )?{_SURNAME}{_JUNIOR}"
)
_NAME_FORMS = (
    # first name, further names
    (initials_first := rf"{_INITIALS} ?{_SURNAME}{_JUNIOR}", initials_first),
    (
        inverted := rf"{_SURNAME}, ?(?:{_INITIALS}|[A-Z]{{1,3}}\b){_JUNIOR}",
        f"(?:{inverted}|{initials_first})",
    ),
    (bare := rf"{_SURNAME} (?:{_INITIALS}|[A-Z](?:-?[A-Z]){{0,2}}\b){_JUNIOR}", bare),
    (_GIVEN_FIRST, _GIVEN_FIRST),
    (full := rf"{_SURNAME}, {_WORD}(?: {_WORD})?(?: {_INITIALS})?", f"(?:{_GIVEN_FIRST}|{full})"),
)
_AND = r"[,;]? (?:and|&) "
_ET_AL = r",? (?:et\.? al\b\.?|and others)"
_LISTS = [
    re.compile(
        rf"{first}(?:[,;] ?(?:\. ?\. ?\. |… )?{other})*(?:{_AND}{other})?(?:{_ET_AL})?"
        rf"(?:,? \(?(?:[Ee]ds?\.|[Ee]ditors?)\)?)?(?:(?=[.,:;]| ?[(\[“\"\d])|(?<=\.))"
    )
    for first, other in _NAME_FORMS
]
_NAMES = [re.compile(f"{other}(?![^\\W\\d])") for _, other in _NAME_FORMS]
_FIRST_NAMES = [re.compile(first) for first, _ in _NAME_FORMS]
YEAR_NEXT = re.compile(rf"[.,:;]* ?[(\[]?({YEAR})([a-z])?(?:, [A-Z][a-z]+\.?)?[)\]]?(?!\w)[.,:;]* ?")
_EARLY_YEAR = re.compile(rf"(?<![\w/.-])[(\[]?({YEAR})([a-z])?[)\]]?[.,:]? ")
_PROSE = re.compile(rf" (?!and |et al|others|editors?|eds|{PARTICLE} )[a-z]{{2,}}\b")
_ANY_YEAR = re.compile(rf"(?<![\w/:–-])({YEAR})([a-z])?(?![\w–-]|\.\d)")
_QUOTED = re.compile(r"(?:[“\"]|``|‘‘?)(.{8,}?)[,.]?(?:[”\"]|''|’’|’(?!\w))")
_TITLE_END = re.compile(
    r"(?<!\bvs)(?<!\b[a-z]\.[a-z])(?<![ .][A-Z]\.[A-Z])\.(?: |$|(?=In ))|, (?:[Ii]n:? )?Proc|, in: "
    r"|(?<=[?!]) (?=In\b|Proc|arXiv|CoRR|Trans|Journal|[A-Z][\w .&]{0,50}(?:[,;(]| \d))"
    rf"|,? \(?{YEAR}[a-z]?\)?\.?$|,? arXiv"
)
_COMMA_END = re.compile(r", (?=[A-Z\d(]|in |vol|pp)")
_DOI = re.compile(r"\b10\.\d{4,9}/ ?[^\s\"<>]*[^\s\"<>.,;)\]]")
_ARXIV = re.compile(r"(?i)(?:arxiv[^\d]{0,30}|abs/ ?)(\d{4}\. ?\d{4,5})|\b((?:cs|math|[a-z]+-[a-z]+)/\d{7})")
_LEFTOVER_LABEL = re.compile(r"^\[[^\]]{1,40}\] ")
MAX_ENTRY_CHARS = 3000


class Authors(NamedTuple):
    end: int
    form: int  # index into the name forms


def match_authors(text: str, start: int = 0) -> Authors | None:
    """The author list that begins here: the one that a year follows, or else the longest."""
    found = []
    for form, pattern in enumerate(_LISTS):
        if match := pattern.match(text, start, start + MAX_ENTRY_CHARS):
            found.append(Authors(match.end(), form))
            if YEAR_NEXT.match(text, match.end()):
                return found[-1]
    if found and found[0].form < 3 and not re.search(_AND, text[found[0].end : max(found)[0]]):
        found = [authors for authors in found if authors.form < 3]  # else full names may swallow a title
    return max(found, key=lambda authors: (authors.end, -authors.form), default=None)


def find_identifiers(text: str) -> dict[str, Any]:
    doi, arxiv = _DOI.search(text), _ARXIV.search(text)
    return {
        "doi": doi[0].replace(" ", "") if doi else None,
        "arxiv": (arxiv[1] or arxiv[2]).replace(" ", "") if arxiv else None,
    }


def read_entry(text: str, key: str | None) -> Reference:
    text = _LEFTOVER_LABEL.sub("", " ".join(text.split()))[:MAX_ENTRY_CHARS]
    authors = match_authors(text)
    end = authors.end if authors else 0
    year = YEAR_NEXT.match(text, end) if authors else None
    names = _split_names(text[:end], authors.form) if authors else []
    if not year and (early := _EARLY_YEAR.search(text)) and _only_names(text, end, early):
        year, names = early, _split_loosely(text[: early.start()])
    elif not authors and (stop := re.search(r"(?<=\w\w)[.:] ", text[:200])):
        end, names = stop.start(), _split_loosely(text[: stop.start()])
    rest = text[year.end() if year else end :].lstrip(".,:;) ")
    title = _title(rest, commas=not year and text[end : end + 1] == ",")
    year = year or next(reversed(list(_ANY_YEAR.finditer(_DOI.sub("", text)))), None)
    dated: dict[str, Any] = {"year": year[1], "suffix": year[2]} if year else {}
    return Reference(key=key, title=title, authors=names, text=text, **dated, **find_identifiers(text))


def _only_names(text: str, end: int, year: re.Match[str]) -> bool:
    """Whether the year follows names that fit no form, and a title follows the year."""
    between = text[end : year.start()]
    sentences = len(re.findall(r"[a-z]{3}[.:] \w", between))
    return (
        len(text) - year.end() > 20
        and not sentences
        and len(_PROSE.findall(between)) <= 1 + between.count(",")
    )


def _split_names(text: str, form: int) -> list[str]:
    first = _FIRST_NAMES[form].match(text)
    assert first
    return [first[0], *_NAMES[form].findall(text, first.end())]


def _split_loosely(text: str) -> list[str]:
    names = re.split(rf"{_AND}|;|,(?! ?[A-Z]\.(?:[ ,.-]|$)(?![A-Z][a-z]))", re.sub(_ET_AL, "", text))
    return [name for name in (name.strip(" .,(") for name in names) if len(name) > 1]


def _title(rest: str, commas: bool) -> str:
    quoted = _QUOTED.match(rest)
    # Else the title only opens with a quotation.
    if quoted and not re.match(r":? (?!in\b)[a-z]", rest[quoted.end() :]):
        return quoted[1]
    ends = [_TITLE_END.search(rest, 3), _COMMA_END.search(rest, 10) if commas else None]
    return rest[: min((end.start() for end in ends if end), default=len(rest))].strip(" ,")
