"""Split a list of authors into names, whether it is written as prose, as a citation style, or as data."""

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

# The keys of an author as an object, folded, in order of preference.
_WHOLE_NAME = ("name", "fullname", "displayname", "literal", "author", "authors", "authorname", "text")
_GIVEN = ("given", "givenname", "givennames", "first", "firstname", "forename", "forenames", "initials")
_FAMILY = ("family", "familyname", "familynames", "last", "lastname", "surname", "keyname")
_NAME_PARTS = (_GIVEN, ("middle", "middlename"), ("droppingparticle",), ("nondroppingparticle",), _FAMILY)

_SEPARATOR = re.compile(r"[;|；、·•\t]| / ")
_AND = re.compile(r"((?:^| )(?:and|AND|und|&)(?: |$))")
_ET_AL = re.compile(r"\b(?:et\.? al\b\.?|and (?:\d+ )?(?:others|more)\b)|\.\.\.|…|\. \. \.", re.IGNORECASE)
_ANNOTATION = re.compile(r"\([^()]*\)|<[^<>]*>|\[[^\[\]]*\]|[*†‡¹²³⁰⁴-⁹]|(?<=[a-z])\d\b(?:,\d+)*")
_LATEX_ACCENT = re.compile(r"""\\(["'`^~]|[cv](?=[{ ])) ?(?:\{\\?(\w)\}|\\?(\w))""")
_ACCENTS = dict(zip("\"'`^~cv", "\u0308\u0301\u0300\u0302\u0303\u0327\u030c", strict=True))
# With a capital, most particles are also given names: Di Wu, Le Song.
_PARTICLE = re.compile(r"v[ao]n|de[lnr]?|della|d[aiou]s?|l[aeo]s?|te[nr]|al|el|bin|V[ao]n|De[lnr]|Dos")
_HAN_NAME = re.compile(r"[\u4e00-\u9fff\uac00-\ud7a3]{2,4}")  # a whole Chinese or Korean name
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
    if re.match(r"[\[{(\"']|(?:c|list|array)\(", text):
        with suppress(ValueError, SyntaxError, RecursionError):
            value = _parse_literal(text)
            if not isinstance(value, str):
                return names_in(value)
            text = value
        if text.startswith("[") and text.count("[") == 1:
            text = re.sub(r"""(?<!\w)['"]|['"](?!\w)""", "", text.strip("[]"))
    if all(map(_is_one_name, text.splitlines())):
        text = ";".join(text.splitlines())
    entries = [_clean(entry) for entry in _SEPARATOR.split(_without_annotations(text))]
    names = [name for entry in entries for name in _split_entry(entry, family_first or len(entries) > 1)]
    return _finished(names)


def names_in(value: Any) -> list[str]:
    """Return the names in parsed JSON: a name, an author as an object, or a list of either."""
    if isinstance(value, str):
        return _finished([_clean(_without_annotations(value))])
    if isinstance(value, dict):
        fields = {normalize_text(str(key)): field for key, field in value.items() if field}
        parts = [next((fields[key] for key in keys if key in fields), None) for keys in _NAME_PARTS]
        whole = next((fields[key] for key in (*_WHOLE_NAME, "rawauthorname") if key in fields), None)
        if whole and not (parts[0] and parts[-1]):
            return names_in(whole)
        return names_in(" ".join(name for part in [*parts, fields.get("suffix")] for name in names_in(part)))
    names = []
    for entry in value if isinstance(value, list) else []:
        if isinstance(entry, list) and all(isinstance(part, str) for part in entry):
            entry = " ".join([*entry[1:2], *entry[:1], *filter(SUFFIX.fullmatch, entry[2:3])])  # as arXiv's
        names += names_in(entry)
    return names


def _parse_literal(text: str) -> Any:
    """Parse JSON, or a list as Python, NumPy or R prints it. Nothing is evaluated."""
    with suppress(ValueError):
        return json.loads(text)
    with warnings.catch_warnings(action="ignore"):  # about the backslashes of LaTeX
        return _literal(ast.parse(re.sub(r"""(['"])\s+(['"])""", r"\1, \2", text), mode="eval").body)


def _literal(node: ast.expr | None) -> Any:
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
    text = _LATEX_ACCENT.sub(lambda match: (match[2] or match[3]) + _ACCENTS[match[1]], html.unescape(text))
    text = _ANNOTATION.sub("", _ANNOTATION.sub("", text))  # twice, for brackets within brackets
    return _ET_AL.sub(",", unicodedata.normalize("NFC", text.replace("，", ",").replace("\\&", "&")))


def _clean(text: str) -> str:
    return " ".join(text.split()).strip(" ,")


def _finished(names: list[str]) -> list[str]:
    """Drop BibTeX's braces, and the full stop that closes a list."""
    names = [re.sub(r"[{}]|(?<=\w\w)(?<![JS]r)(?<!Inc|Ltd)\.$", "", name) for name in names]
    return [name for name in names if normalize_text(name) not in ("", "others")]


def _split_entry(entry: str, family_first: bool) -> list[str]:
    """Split text that holds no separator but "and" and commas."""
    groups = [_split_at_commas(group) for group in _split_at_and(entry)]
    parts = [part for group in groups for part in group]
    single_words = all(len(part.split()) == 1 and not is_initials(part) for part in parts)
    if single_words and len(parts) % 2 and len(groups) <= 2 and all(len(group) == 1 for group in groups[1:]):
        return parts  # family names alone
    if all(map(_HAN_NAME.fullmatch, parts)):
        return parts
    people = [group for group in groups if not is_institution(group[0])]
    pairs = sum(len(group) == 2 for group in people)
    as_bibtex = pairs > 1 and all(len(group) <= 2 for group in people)
    names = []
    for group in groups:
        one_name = len(group) == 2 and (as_bibtex or (family_first and len(groups) == 1))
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
        elif names and "," not in names[-1]:  # among names in natural order, a single word is a whole name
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
    return all(map(_PARTICLE.fullmatch, name_words(part)[:-1]))


def _ends_in_initials(part: str) -> bool:
    words = name_words(part)
    return len(words) > 1 and is_initials(words[-1])
