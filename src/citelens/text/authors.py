"""Split the cell of authors in a user's metadata table into single names.

The list may be written as prose ("Ada Okoro and Bo Lind"), in a citation style ("Okoro, A., & Lind, B."), or
as data (JSON, or a list as Python or R prints it). A name is called inverted if its family name comes first,
before a comma. The hard part is to tell that comma from one between two names.
"""

import ast
import html
import json
import re
import unicodedata
import warnings
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from citelens.text.names import SUFFIX, is_initials, is_institution, name_words, normalize_text

# These are the keys that an author may have as a JSON object, normalised and in order of preference.
_WHOLE_NAME = ("name", "fullname", "displayname", "literal", "author", "authors", "authorname", "text")
_GIVEN = ("given", "givenname", "givennames", "first", "firstname", "forename", "forenames", "initials")
_FAMILY = ("family", "familyname", "familynames", "last", "lastname", "surname", "keyname")
_NAME_PARTS = (_GIVEN, ("middle", "middlename"), ("droppingparticle",), ("nondroppingparticle",), _FAMILY)

# This matches what always separates two names, such as ";", "|" or " / ".
_SEPARATOR = re.compile(r"[;|；、·•\t]| / ")
# This matches and captures " and " or " & ".
_AND = re.compile(r"((?:^| )(?:and|AND|und|&)(?: |$))")
# This matches what stands for omitted authors, such as "et al.", "and 3 more" or "...".
_ET_AL = re.compile(r"\b(?:et\.? al\b\.?|and (?:\d+ )?(?:others|more)\b)|\.\.\.|…|\. \. \.", re.IGNORECASE)
# This matches what is attached to a name, such as "(MIT)", "<ada@example.org>", "†", or the digits of
# "Okoro1,2".
_ANNOTATION = re.compile(r"\([^()]*\)|<[^<>]*>|\[[^\[\]]*\]|[*†‡¹²³⁰⁴-⁹]|(?<=[a-z])\d\b(?:,\d+)*")
# This matches an accented letter in LaTeX, such as \"o or \c{c}. Group 1 is the accent, and group 2 or 3 the
# letter.
_LATEX_ACCENT = re.compile(r"""\\(["'`^~]|[cv](?=[{ ])) ?(?:\{\\?(\w)\}|\\?(\w))""")
_ACCENTS = dict(zip("\"'`^~cv", "\u0308\u0301\u0300\u0302\u0303\u0327\u030c", strict=True))
# This matches a particle of a family name, such as "van" or "de". Most count only in lower case, since with a
# capital they are also given names: Di Wu, Le Song.
_PARTICLE = re.compile(r"v[ao]n|de[lnr]?|della|d[aiou]s?|l[aeo]s?|te[nr]|al|el|bin|V[ao]n|De[lnr]|Dos")
_HAN_NAME = re.compile(r"[\u4e00-\u9fff\uac00-\ud7a3]{2,4}")  # a whole Chinese or Korean name
# This matches an ending that suggests part of an institution's name, as in "Life Sciences" or "Biology".
_ABSTRACT_NOUN = re.compile(r"(?:ces|ses|tions?|ence|ment|ology|ics|ering|search|ity|Health|Medicine)$")


def read_author_cells(cells: Iterable[str]) -> dict[str, list[str]]:
    """Split each distinct cell of a table's column of authors.

    They are read together because "García Márquez, Gabriel José" is one person in a column that puts family
    names first, and "Ada Okoro, Bo Lind" is two in a column that does not.
    """
    authors = {cell: split_authors(cell) for cell in cells}
    inverted = sum(any("," in name for name in names) for names in authors.values())
    if inverted >= max(3, 0.75 * len(authors)):
        authors |= {cell: split_authors(cell, family_first=True) for cell in authors if cell.count(",") == 1}
    return authors


def split_authors(text: str, family_first: bool = False) -> list[str]:
    """Return each author's name as written, without "et al.", affiliations or the syntax of a list.

    `family_first` settles whether two full names around a comma are one person.
    """
    text = text.strip()
    if re.match(r"[\[{(\"']|(?:c|list|array)\(", text):  # It may be data, such as ["Ada"] or c("Ada").
        with suppress(ValueError, SyntaxError, RecursionError):
            value = _parse_literal(text)
            if not isinstance(value, str):
                return names_in(value)
            text = value
        # A list that cannot be parsed loses its brackets and quotes, but not the apostrophe of "O'Neil".
        if text.startswith("[") and text.count("[") == 1:
            text = re.sub(r"""(?<!\w)['"]|['"](?!\w)""", "", text.strip("[]"))
    if all(map(_is_one_name, text.splitlines())):
        text = ";".join(text.splitlines())
    entries = [_clean(entry) for entry in _SEPARATOR.split(_without_annotations(text))]
    names = [name for entry in entries for name in _split_entry(entry, family_first or len(entries) > 1)]
    return _tidy_names(names)


def is_name_list(text: str) -> bool:
    """Return whether text that should be one name has too many separators for that."""
    return ";" in text or (text.count(",") > 2 and not is_institution(text))


def names_in(value: Any) -> list[str]:
    """Return the names in parsed JSON: a name, an author as an object, or a list of either."""
    if isinstance(value, str):
        return _tidy_names([_clean(_without_annotations(value))])
    if isinstance(value, dict):
        return _names_in_object(value)
    if not isinstance(value, list):
        return []
    names = []
    for entry in value:
        if isinstance(entry, list) and all(isinstance(part, str) for part in entry):
            # arXiv gives an author as [family, given, suffix].
            family, given, suffix = entry[:1], entry[1:2], entry[2:3]
            entry = " ".join([*given, *family, *filter(SUFFIX.fullmatch, suffix)])
        names += names_in(entry)
    return names


def _names_in_object(author: dict[Any, Any]) -> list[str]:
    """Return the name from an object's given and family names or, if it lacks either, from its whole name."""
    fields = {normalize_text(str(key)): field for key, field in author.items() if field}

    def first_present(keys: tuple[str, ...]) -> Any:
        return next((fields[key] for key in keys if key in fields), None)

    whole_name = first_present((*_WHOLE_NAME, "rawauthorname"))
    if whole_name and not (first_present(_GIVEN) and first_present(_FAMILY)):
        return names_in(whole_name)
    parts = [*map(first_present, _NAME_PARTS), fields.get("suffix")]
    return names_in(" ".join(name for part in parts for name in names_in(part)))


def _parse_literal(text: str) -> Any:
    """Parse JSON, or a list as Python, NumPy or R prints it. Nothing is evaluated."""
    with suppress(ValueError):
        return json.loads(text)
    with warnings.catch_warnings(action="ignore"):  # Python would warn about the backslashes of LaTeX.
        with_commas = re.sub(r"""(['"])\s+(['"])""", r"\1, \2", text)  # NumPy prints ['Ada' 'Bo'].
        return _literal(ast.parse(with_commas, mode="eval").body)


def _literal(node: ast.expr | None) -> Any:
    """Return the value of a syntax tree, in which a call such as c("Ada", "Bo") stands for its arguments."""
    match node:
        case ast.Constant(value):
            return value
        case (
            ast.List(elements)
            | ast.Tuple(elements)
            | ast.Set(elements)
            | ast.Call(args=[_, _, *_] as elements)
        ):
            return [_literal(element) for element in elements]
        case ast.Call(args=[argument]):
            return _literal(argument)
        case ast.Dict(keys, values):
            return {str(_literal(key)): _literal(value) for key, value in zip(keys, values, strict=True)}
        case ast.Name("nan" | "null" | "NA"):
            return None
    raise ValueError("not a literal")


def _is_one_name(line: str) -> bool:
    """Tell a line that holds one name from a line of a list that was wrapped."""
    family, comma, given = line.partition(",")
    if _AND.search(line) or _SEPARATOR.search(line) or "," in given or len(line.split()) < 2:
        return False
    return not comma or (bool(given.strip()) and _is_family_name(family))


def _without_annotations(text: str) -> str:
    """Decode HTML entities and LaTeX accents, and remove affiliations, footnote marks and any "et al"."""
    text = _LATEX_ACCENT.sub(lambda match: (match[2] or match[3]) + _ACCENTS[match[1]], html.unescape(text))
    text = _ANNOTATION.sub("", _ANNOTATION.sub("", text))  # The second pass takes brackets within brackets.
    return _ET_AL.sub(",", unicodedata.normalize("NFC", text.replace("，", ",").replace("\\&", "&")))


def _clean(text: str) -> str:
    """Collapse white space, and strip spaces and commas from the ends."""
    return " ".join(text.split()).strip(" ,")


def _tidy_names(names: list[str]) -> list[str]:
    """Drop BibTeX's braces, and the full stop that closes a list."""
    names = [re.sub(r"[{}]|(?<=\w\w)(?<![JS]r)(?<!Inc|Ltd)\.$", "", name) for name in names]
    return [name for name in names if normalize_text(name) not in ("", "others")]


def _split_entry(entry: str, family_first: bool) -> list[str]:
    """Split text that holds no separator but "and" and commas."""
    groups = [_split_at_commas(group) for group in _split_at_and(entry)]
    parts = [part for group in groups for part in group]
    # An odd number of single words, as in "Okoro, Lind and Wu", cannot be pairs of family and given names.
    single_words = all(len(part.split()) == 1 and not is_initials(part) for part in parts)
    if single_words and len(parts) % 2 and len(groups) <= 2 and all(len(group) == 1 for group in groups[1:]):
        return parts

    if all(map(_HAN_NAME.fullmatch, parts)):
        return parts
    people = [group for group in groups if not is_institution(group[0])]
    # BibTeX writes "Okoro, Ada and Lind, Bo", in which each group is one inverted name.
    n_pairs = sum(len(group) == 2 for group in people)
    is_bibtex_style = n_pairs > 1 and all(len(group) <= 2 for group in people)
    names = []
    for group in groups:
        one_name = len(group) == 2 and (is_bibtex_style or (family_first and len(groups) == 1))
        if one_name and not _ends_in_initials(group[0]):
            names.append(", ".join(group))
        else:
            names += _join_inverted(group)
    return names


def _split_at_and(entry: str) -> list[str]:
    """Split at each "and" that is not within braces or an institution's name."""
    first, *rest = _AND.split(entry)
    groups = [first]
    for conjunction, right in zip(rest[::2], rest[1::2], strict=True):
        left = groups[-1]
        if left.count("{") > left.count("}") or _is_one_institution(left, right):
            groups[-1] += conjunction + right
        else:
            groups.append(right)
    return [group for group in map(_clean, groups) if group]


def _is_one_institution(left: str, right: str) -> bool:
    """Return whether the texts on either side of an "and" are one institution's name."""
    if left.endswith("}") or right.startswith("{"):
        return False
    if is_institution(right.split(",")[0]):
        return len(left.split()) == 1  # Food and Drug Administration
    continues = len(right.split()) == 1 or bool(_ABSTRACT_NOUN.search(right.split(",")[0]))
    return is_institution(left.split(",")[-1].strip()) and continues


def _split_at_commas(group: str) -> list[str]:
    """Split at commas, but keep a suffix such as "Jr." with the words before it."""
    if group.startswith("{") and group.find("}") == len(group) - 1:
        return [group]
    parts: list[str] = []
    for part in filter(None, map(str.strip, group.split(","))):
        degree = part == "MD" and parts and not _is_family_name(parts[-1])
        if parts and (degree or SUFFIX.fullmatch(part) or part.rstrip(".") in ("Inc", "Ltd", "LLC")):
            parts[-1] += f", {part}"
        else:
            parts.append(part)
    return parts


def _join_inverted(parts: list[str]) -> list[str]:
    """Join each family name with the given names that follow its comma."""
    names: list[str] = []
    position = 0
    while position < len(parts):
        family, given = parts[position], "".join(parts[position + 1 : position + 2])
        words = name_words(given)
        if not words or _ends_in_initials(family) or is_institution(given):
            inverted = False
        elif is_initials(" ".join(words)):
            inverted = True
        elif names and "," not in names[-1]:  # Among names in natural order, one word is a whole name.
            inverted = False
        elif _is_family_name(family):
            inverted = True
        else:  # Curry Rogers, Kristina A.
            only_given = len(words) == 1 or _ends_in_initials(given) or bool(_PARTICLE.fullmatch(words[-1]))
            inverted = only_given and (len(parts) - position) % 2 == 0
        names.append(f"{family}, {given}" if inverted else family)
        position += 2 if inverted else 1
    return names


def _is_family_name(part: str) -> bool:
    """Return whether the text is one word after any particles, as "Okoro" and "van der Lind" are."""
    return all(map(_PARTICLE.fullmatch, name_words(part)[:-1]))


def _ends_in_initials(part: str) -> bool:
    words = name_words(part)
    return len(words) > 1 and is_initials(words[-1])
