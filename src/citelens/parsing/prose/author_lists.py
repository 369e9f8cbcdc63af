"""Recognise the list of authors that opens an entry of a reference list, and split it into names.

Citation styles write names in five forms, from "A. Okoro" to "Okoro, Ada". Each form has a regular expression
for a whole list. The matches show where entries begin in unsegmented text, and where an entry's title begins.
"""

import re
from typing import NamedTuple

MAX_ENTRY_CHARS = 3000  # Only this much of an entry is read.

UPPER = "A-ZÀ-ÞĀ-ſ"  # the letters that may begin a name, for use in a character class
PARTICLE = r"(?:v[ao]n|de[nrl]?|d[aiuo]s?|della|l[ae]|te[nr]|el|al|bin)"  # "van", "de"
YEAR = r"(?:1[89]|20)\d\d"
# This matches one word of a name, such as "Okoro", "Lind-Berg" or "d'Arc", but not an initial or "In".
_WORD = rf"(?!In\b)(?:d['’])?[{UPPER}][^\W\d_]*+(?:[-‐'’][^\W\d_]++)*+(?<![\s.-][A-Z])(?<!^[A-Z])"
# This matches up to four such words with their particles, such as "van der Lind" or "García Márquez".
_SURNAME = rf"(?:{PARTICLE} ){{0,2}}{_WORD}(?: (?:{PARTICLE} ){{0,2}}{_WORD}){{0,3}}"
# "A.", "A. B.", "J.-P." or "Yu. A."
_INITIALS = rf"(?:(?:Y[au](?=\. ?[A-Z]\.)|[{UPPER}](?:-[A-Za-z])?)\.(?: ?-?[{UPPER}]\.|-[a-z]\.){{0,3}})"
_JUNIOR = r"(?:,? (?:Jr\.?|III?\b))?"  # an optional ", Jr." or " III"
_AND = r"[,;]? (?:and|&) "
_ET_AL = r"[,;]? (?:et\.? al\b\.?|and others)"

_INITIALS_FIRST = rf"{_INITIALS} ?{_SURNAME}{_JUNIOR}"  # "A. B. Okoro"
_INITIALS_AFTER_COMMA = rf"{_SURNAME}, ?(?:{_INITIALS}|[A-Z]{{1,3}}\b){_JUNIOR}"  # "Okoro, A. B."
# "Okoro AB", "Okoro Jr. AB" or "Okoro A B"
_INITIALS_LAST = rf"{_SURNAME}(?: Jr\.?)? (?:{_INITIALS}|[{UPPER}](?:[-‐ ]?[A-Z]){{0,3}}\b){_JUNIOR}"
# "Ada B. Okoro"
_GIVEN_FIRST = (
    rf"(?:{_WORD}(?: \w\w?\w?-\w+)? |{_INITIALS} ?|[A-Z] ){{1,3}}(?:[a-z]+-{_WORD} )?{_SURNAME}{_JUNIOR}"
)
_GIVEN_AFTER_COMMA = rf"{_SURNAME}, {_WORD}(?: {_WORD})?(?: {_INITIALS})?"  # "Okoro, Ada B."

_MONTH = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec|Spring|Summer|Fall|Autumn|Winter)[a-z]*\.?"
# This matches the year just after the authors, such as ". 2010b. " or " (2010, May). ". The groups are the
# year and its letter.
YEAR_NEXT = re.compile(
    rf"[.,:;]* ?[(\[]?({YEAR})([a-z])?(?:, {_MONTH}(?: \d\d?(?=\)))?)?[)\]]?(?!\w)[.,:;]* ?"
)
# This matches "and", a semicolon, or a comma other than the one before the initials in "Okoro, A.".
_BETWEEN_NAMES = re.compile(rf"{_AND}| und |[;/]|,(?! ?[A-Z]\.(?:[ ,.-]|$)(?![A-Z][a-z]))")


class NameForm:
    """One way of writing a list of authors, given the patterns of its first name and of its later names.

    Ordinary capitalised words can pass for a form without initials. They are least likely to pass for one
    with punctuated initials, which are set off by a full stop or a comma.
    """

    def __init__(
        self, first: str, later: str, *, has_initials: bool = False, has_punctuated_initials: bool = False
    ) -> None:
        self.has_initials = has_initials
        self.has_punctuated_initials = has_punctuated_initials
        self.first_name = re.compile(first)
        self.later_name = re.compile(rf"{later}(?![^\W\d])")  # No letter may follow.
        self.whole_list = re.compile(
            rf"{first}(?:[,;] ?(?:\. ?\. ?\. |… )?{later})*"  # "A. Okoro, B. Lind, ... C. Wu"
            rf"(?:{_AND}{later})?(?:{_ET_AL})?"  # ", and D. Roy" or " et al."
            r"(?:,? \(?(?:[Ee]ds?\.|[Ee]ditors?)\)?)?"  # " (Eds.)"
            r"(?:(?=[.,:;]| ?[(\[“\"\d]| arXiv)|(?<=\.))"  # The list ends at punctuation, a number or an id.
        )


# The forms are in order of preference. Some styles invert only the first author's name.
_NAME_FORMS = (
    NameForm(_INITIALS_FIRST, _INITIALS_FIRST, has_initials=True, has_punctuated_initials=True),
    NameForm(
        _INITIALS_AFTER_COMMA,
        f"(?:{_INITIALS_AFTER_COMMA}|{_INITIALS_FIRST})",
        has_initials=True,
        has_punctuated_initials=True,
    ),
    NameForm(_INITIALS_LAST, _INITIALS_LAST, has_initials=True),
    NameForm(_GIVEN_FIRST, _GIVEN_FIRST),
    NameForm(_GIVEN_AFTER_COMMA, f"(?:{_GIVEN_FIRST}|{_GIVEN_AFTER_COMMA})"),
)


class AuthorList(NamedTuple):
    """A list of authors that was found in a text."""

    end: int  # the offset just after the list
    form: NameForm


def match_authors(text: str, start: int = 0) -> AuthorList | None:
    """Return the list of authors that begins at this offset, or None.

    If several forms match, the first that is followed by a year wins, or else the longest.
    """
    matches = []
    for form in _NAME_FORMS:
        if match := form.whole_list.match(text, start, start + MAX_ENTRY_CHARS):
            matches.append(AuthorList(match.end(), form))
            if YEAR_NEXT.match(text, match.end()):
                return matches[-1]
    if not matches:
        return None
    longest = max(matches, key=lambda authors: authors.end)
    # A form with full names may swallow the title, so it beats one with initials only by reaching an "and".
    if matches[0].form.has_initials and not re.search(_AND, text[matches[0].end : longest.end]):
        with_initials = [authors for authors in matches if authors.form.has_initials]
        return max(with_initials, key=lambda authors: authors.end)
    return longest


def split_names(text: str, form: NameForm) -> list[str]:
    """Return the names in a list of authors that has matched this form."""
    first = form.first_name.match(text)
    assert first
    return [first[0], *form.later_name.findall(text, first.end())]


def split_names_loosely(text: str) -> list[str]:
    """Return the names in a list of authors that fits no form, by splitting it at its separators."""
    names = (name.strip(" .,(") for name in _BETWEEN_NAMES.split(re.sub(_ET_AL, "", text)))
    return [name for name in names if len(name) > 1]
