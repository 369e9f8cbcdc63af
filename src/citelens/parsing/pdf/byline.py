"""Read the authors' names from the lines around a PDF's title.

The first line that lists people shows the type in which names are set. The other names are in the same type,
and end at the abstract. Distances are in points, and `y` counts down the page.
"""

import math
import re

from citelens.parsing.pdf.front_pages import Block, FrontPages, overlaps
from citelens.parsing.pdf.lines import Line, is_bold
from citelens.parsing.pdf.properties import Properties
from citelens.parsing.prose.bylines import is_address, names_in_line, split_adjacent_names
from citelens.parsing.prose.numbering import ABSTRACT, STANDARD_HEADING
from citelens.parsing.prose.repair import SUPERSCRIPT
from citelens.text.names import SUFFIX, given_and_family, is_initials, is_institution, normalize_text

# This matches a label before people who are not the authors.
_OTHER_PEOPLE = re.compile(
    r"(?i)\W*(?:(?:\w+ )?edit(?:ors?|ed by)\b|reviewed by|communicated by|supervis|advis[eo]r|correspond)"
)
# This matches a sign that a line lists people: a footnote's mark, an initial or a degree.
_SIGN_OF_PEOPLE = re.compile(r"[*∗†‡✉\ue001]|[a-z] ?\d\b|\b[A-Z]\.|\bPhD|\bMD\b")
_OPENS_WITH_MARK = re.compile(r"[\d*∗†‡]|[a-z] ?[A-Z]")
_BETWEEN_NAMES = re.compile(r"[,;·•|&*∗†\d\ue001\ue002]|\band\b")
# This finds the names in a magazine's sentence under the title, such as "..., says Ada Okoro".
_CREDIT = re.compile(r"\b(?:say|warn|argue|write|explain|report|urge|find|contend)s? ([A-Z].*)")
# This matches a line whose first or second word is in lower case and no part of a name. Most lines are such.
_OPENS_LIKE_PROSE = re.compile(r"(?:[A-Za-z-]+ |[a-z]+[,.] )?(?!dell|van|von)[a-z]{4}")
MAX_LINES_BEFORE = 14  # The first names stand among this many lines below the title.
MAX_ROW_GAP = 110  # points between two rows of names, with their addresses in between


def people_in(text: str, common_words: set[str]) -> list[str]:
    """Return the names that a line begins with. A subtitle differs by having words that are no names."""
    if _OPENS_LIKE_PROSE.match(text):
        return []
    names = names_in_line(SUPERSCRIPT.sub(",", text)) if len(text.split(" ")) > 1 or "." in text else []
    words = [word.lower() for name in names for word in name.split() if len(word) > 2 and word[0].isupper()]
    return [] if 2 * sum(word in common_words for word in words) > len(words) else names


def read_authors(title: Block, front: FrontPages, properties: Properties) -> list[str]:
    """Return the distinct names of the authors, with given names first."""
    return _names_in_standfirst(title, front) or _read_names(_find_byline(title, front, properties))


def _find_byline(title: Block, front: FrontPages, properties: Properties) -> list[Block]:
    """Return the lines that name the authors. Each block is one list of names, which may wrap."""
    lines = front.lines(title[0].page)
    below = [line for line in lines if line.y > title[-1].y + 3]
    above = [line for line in lines if title[0].y - 90 < line.y < title[0].y - 3]
    # The further a line is from the title, the more it must look like names.
    costs = [(line, 0.4 * rank) for rank, line in enumerate(_nearest(below, title))]
    costs += [(line, 2 + 0.4 * rank) for rank, line in enumerate(above[::-1][:4])]
    scores = [
        (_score(line, title, front, properties) - cost, line)
        for line, cost in costs
        if _lists_authors(line, front)
    ]
    if not scores:
        return []
    _, best = max(scores, key=lambda scored: scored[0])
    alike = [line for line in (below if best.y > title[0].y else above) if _same_type(line, best)]
    near = (line for line in alike if line.y > best.y - MAX_ROW_GAP)
    first = next(line for line in near if _lists_authors(line, front))
    return _lists_of_names(alike, first, front)


def _names_in_standfirst(title: Block, front: FrontPages) -> list[str]:
    """Return the names in a sentence under the title, which magazines print in place of a list."""
    below = [line for line in front.lines(title[0].page) if 3 < line.y - title[-1].y < 70]
    credit = _CREDIT.search(" ".join(line.text for line in below[:3]))
    return names_in_line(credit[1]) if credit and not people_in(below[0].text, front.common_words) else []


def _lists_authors(line: Line, front: FrontPages) -> bool:
    """Return whether the line begins with names, and has no label such as "Edited by" above it."""
    if not people_in(line.text, front.common_words):
        return False
    above = _line_above(line, front)
    return not (above and len(above.text) < 25 and _OTHER_PEOPLE.match(above.text))


def _nearest(below: list[Line], title: Block) -> list[Line]:
    """Return the first lines under the title, leaving out a sidebar on its left and stray marks."""
    left = min(line.left for line in title)
    worded = [line for line in below if len(line.text) > 4]
    return [line for line in worded if line.right > left or line.y < title[-1].y + 60][:MAX_LINES_BEFORE]


def _score(line: Line, title: Block, front: FrontPages, properties: Properties) -> float:
    """Score how sure it is that a line which begins like a name lists the authors."""
    names = people_in(line.text, front.common_words)
    score = 0.7 * (len(names) > 1) + 0.7 * bool(_SIGN_OF_PEOPLE.search(line.text))
    score += 2 * bool(re.match(r"(?:[Bb]y|von|par) ", line.text))
    score += 2 * (normalize_text(names[0].split()[-1]) in normalize_text(properties.authors))
    score -= any(word.lower() in front.common_words for word in names[0].split() if len(word) > 3)
    score -= 0.7 * is_address(line.text) + (not any(overlaps(line, other) for other in title))
    return score


def _line_above(line: Line, front: FrontPages) -> Line | None:
    """Return the line of words that stands just above this one, or None."""
    reach = 2.8 * (line.size or 10)
    near = (
        other
        for other in reversed(front.lines(line.page))
        if 0.6 * (line.size or 10) < line.y - other.y < reach
    )
    return next((other for other in near if overlaps(other, line) and len(other.text) > 3), None)


def _same_type(line: Line, other: Line) -> bool:
    """Return whether two lines have one size and font. Names in one row need only have one weight."""
    tolerance = 0.25 if other.text.isupper() else 0.09
    if abs(line.size - other.size) > tolerance * other.size:
        return False
    if {line.font, line.first_font} & {other.font, other.first_font}:
        return True
    is_near = abs(line.y - other.y) < 3 or (is_bold(other.font) and abs(line.y - other.y) < 1.5 * other.size)
    return is_near and is_bold(line.font) == is_bold(other.font)


def _lists_of_names(alike: list[Line], first: Line, front: FrontPages) -> list[Block]:
    """Return the lists of names among the lines in the type of the first, from its row down."""
    lower = (line for line in front.lines(first.page) if line.y > first.y + 3)
    end = next((line.y - 3 for line in lower if _ends_byline(line, first)), math.inf)
    lists: list[Block] = []
    addresses: list[Line] = []
    for line in alike:
        if not first.y - 3 < line.y < end:
            continue
        if lists and line.y > lists[-1][-1].y + MAX_ROW_GAP:
            break
        above = _line_above(line, front)
        wrapped = next((block for block in lists if _wraps(block, line, above)), None)
        if wrapped:
            wrapped.append(line)
        elif above in addresses and above and _continues_address(line, above):
            addresses.append(line)
        elif _lists_authors(line, front) and not _is_employer(line, above, alike):
            lists.append([line])
        else:
            addresses.append(line)
    return lists


def _ends_byline(line: Line, first: Line) -> bool:
    """Return whether the line is the abstract's heading, a section's heading, or running text."""
    if ABSTRACT.match(line.text) or STANDARD_HEADING.fullmatch(line.text.lstrip("1I. ")):
        return True
    is_prose = len(re.findall(r" [a-z]{3,}", line.text)) > 6
    return is_prose and overlaps(line, first) and not is_address(line.text.title())


def _wraps(block: Block, line: Line, above: Line | None) -> bool:
    """Return whether the line goes on with a list of several names, beside its last line or under it."""
    last = block[-1]
    text = SUPERSCRIPT.sub("", " ".join(part.text for part in block))
    if not re.search(r"[,;·•|]", text) and not re.match(r"[,;·•|&]|and ", line.text):
        return False
    if abs(line.y - last.y) < 3 and line.left - last.right < 30:
        return True
    if above is None or above not in block or above.y < last.y - 3:
        return False
    if _OPENS_WITH_MARK.match(line.text) and is_address(line.text):
        return False
    before, after = names_in_line(_list_text(block)), names_in_line(_list_text([*block, line]))
    return len(line.text) < 5 or (len(after) >= len(before) and after != before)


def _is_employer(line: Line, above: Line | None, alike: list[Line]) -> bool:
    """Return whether a line under a name is an employer's, since it is repeated or is like "UC Berkeley"."""
    if above is None or above not in alike:
        return False
    is_repeated = sum(other.text == line.text for other in alike) > 1
    return is_repeated or bool(
        re.match(r"[A-Z]{2,} [A-Z][a-z]", line.text) and not _SIGN_OF_PEOPLE.search(line.text)
    )


def _continues_address(line: Line, above: Line) -> bool:
    """Return whether a line under an address is more of it, such as a town, though it looks like a name."""
    is_close = line.y - above.y < 1.5 * (line.size or 10) and "@" not in above.text and len(above.text) > 4
    return is_close or bool(_OPENS_WITH_MARK.match(line.text))


def _list_text(block: Block) -> str:
    """Join the lines of a list, with commas for marks. A name may go on in the next line."""
    text = block[0].text
    for line in block[1:]:
        if text.endswith("-"):
            text = (text[:-1] if line.text[0].islower() else text) + line.text
            continue
        # Centred lines are broken between names, and often without a comma.
        halves = (_BETWEEN_NAMES.split(text)[-1].split(), _BETWEEN_NAMES.split(line.text)[0].split())
        are_whole = all(
            len(words) > 1 and words[-1].istitle() and not is_initials(words[-1]) for words in halves
        )
        is_centred = abs(line.left - block[0].left) > 3
        text += (", " if are_whole and is_centred else " ") + line.text
    return SUPERSCRIPT.sub(",", text)


def _read_names(byline: list[Block]) -> list[str]:
    """Return the names in the lists. A collaboration counts only if no person is named."""
    names: list[str] = []
    for block in byline:
        text = _list_text(block)
        found = names_in_line(text)
        if len(found) == 1 and "," not in text and (len(byline) == 1 or len(found[0].split()) > 4):
            found = split_adjacent_names(found[0])
        names += map(_given_name_first, found)
    people = [name for name in names if not is_institution(name)]
    return list(dict.fromkeys(people or names))


def _given_name_first(name: str) -> str:
    """Turn "Okoro, Ada" and "Okoro A" round."""
    last = name.split()[-1]
    is_inverted = "," in name or (is_initials(last) and not name.isupper())
    if SUFFIX.fullmatch(last) or not is_inverted:
        return name
    given, family = given_and_family(name)
    return " ".join(given + family)
