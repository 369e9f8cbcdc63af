"""Read the authors with which an entry of a reference list begins, and find where they end.

`prose.author_lists` matches the regular forms of names. This module corrects the end of that match, which may
stop early at an unusual name, or run on into a journal's abbreviation.
"""

import re

from citelens.parsing.prose.author_lists import (
    YEAR,
    AuthorList,
    match_authors,
    split_names,
    split_names_loosely,
)
from citelens.parsing.prose.sources import find_locator, split_title_and_venue
from citelens.text.names import is_institution

# This matches "ATLAS Collaboration, " before the name of its first author, by which the paper is indexed.
_LEADING_COLLABORATION = re.compile(r"[^,.]{2,50} [Cc]ollaborations?, (?=[A-Z]\.)")
# This matches the rest of a list of the form "A. Okoro" after an unusual name, up to its last author.
_UP_TO_LAST_AUTHOR = re.compile(
    r", (?:(?! [a-z]{4})[^\d“\"]){2,300}? and (?:[A-Z]\.[ -]?)+[A-Z][\w -]{1,30}(?=,)"
)
# This matches a note after the authors, such as " (ATLAS Collaboration)" or " (Hrsg.)".
_COLLABORATION = re.compile(r" ?[(\[][^\W\d][^()\[\]]{1,40}[)\]](?=[,.:])")


def read_authors(text: str) -> tuple[list[str], int]:
    """Return the names with which the entry begins, and the offset at which they end."""
    group = _LEADING_COLLABORATION.match(text)
    if group and match_authors(text, group.end()):
        names, end = read_authors(text[group.end() :])
        return names, group.end() + end
    authors = match_authors(text)
    if not authors:
        return [], 0
    end = authors.end
    if (comma := text.rfind(", ", 0, end)) > 0 and _is_journal_as_author(text, comma + 2, end):
        return read_authors(f"{text[:comma]},")
    names = split_names(text[:end], authors.form)
    if rest := _further_names(text, authors):
        names += split_names_loosely(rest)
        end += len(rest)
    if collaboration := _COLLABORATION.match(text, end):
        end = collaboration.end()
    return names, end


def _is_journal_as_author(text: str, start: int, end: int) -> bool:
    """Return whether the last "author", at text[start:end], opens a journal's name.

    It does in "A. Okoro, Nano Lett. 2012, 12, 5" and in "B. Lind, J. Chem. Phys. 12, 5 (2012)".
    """
    precedes_number = text[end : end + 3].strip("., ").isdigit()
    may_be_abbreviation = text.startswith(("J. ", "Z. "), start) and text[end : end + 1] != ","
    if not (precedes_number or may_be_abbreviation):
        return False
    locator = find_locator(text, start)
    split = locator and split_title_and_venue(text[start : locator.start], uses_commas=False)
    return bool(locator and split and not split[0] and (may_be_abbreviation or locator.start < end + 3))


def _further_names(text: str, authors: AuthorList) -> str:
    """Return the rest of a list such as "Okoro A, Gaerrang, Lind B" after a name that fits no form."""
    if not authors.form.has_initials or text[authors.end : authors.end + 2] not in (", ", "; "):
        return ""
    if not authors.form.has_punctuated_initials:
        # The list ends at a full stop, a colon or the year.
        rest = re.match(rf"[^.:]{{1,600}}?(?=[.:] | \(?{YEAR}\b)", text[authors.end :])
        if rest and not re.search(r"\d", rest[0]):
            last = rest[0].rpartition(", ")[2]
            is_name = last == "et al" or authors.form.first_name.fullmatch(last) or is_institution(last)
            if is_name or (len(rest[0]) < 20 and " " not in last and text[authors.end + rest.end()] == "."):
                return rest[0]
        return ""
    # In "Okoro, A., Gaerrang, Lind, B.", the list is taken up again after the odd name.
    if "," in split_names(text[: authors.end], authors.form)[0]:
        for separator in re.finditer(
            "[,;] (?:and |& )?| (?:and|&) ", text[authors.end + 2 : authors.end + 45]
        ):
            more = match_authors(text, authors.end + 2 + separator.end())
            if more and more.form is authors.form:
                return text[authors.end : more.end]
    elif " and " not in text[: authors.end] and (rest := _UP_TO_LAST_AUTHOR.match(text, authors.end)):
        return rest[0]
    return ""
