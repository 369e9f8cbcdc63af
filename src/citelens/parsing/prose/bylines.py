"""Find the authors' names in the lines near a paper's title, which also hold marks, degrees and addresses."""

import re

from citelens.parsing.prose.author_lists import PARTICLE
from citelens.text.authors import split_authors
from citelens.text.names import SUFFIX, is_initials, is_institution

# This matches what separates names. A mark of an affiliation or a footnote does so too.
_SEPARATOR = re.compile(
    r"\([^()]*\)|\[[^\[\]]*\]"  # a remark in brackets
    r"|[^\w\s.'’´`@:‐‑-]| \.(?= |$)|:(?=[,;])"  # punctuation or a symbol
    r"|[α-ω¹²³⁰-⁹]|(?<!\d)\d{1,2}(?!\d)"  # a Greek letter or a number
    r"|(?<![\w'’.-])[a-df-xz](?![\w'’.-])|(?<=\s)[ey](?=\s*(?:$|[^\w\s]))"  # a letter, but not in "Paz y Sol"
    r"|\b(?:and|AND|And|und|et(?! al)|with)\b|^(?i:by|par|por|authors?:) |^von (?=\S+ \S)"
    r"|\b(?:(?:Life|Senior|Student|Graduate|Associate) )*(?:Member|Fellow)\b|\bIEEE\b"
    r"|(?<![A-Z.])[Ii]D(?![^\W\d])|(?:\d{4}-){3}\d{3}[\dX]"  # the text of ORCID's icon, or an ORCID
)
# This matches where a list of people ends and a group or a date follows, as in "on behalf of the ABC Group".
_AFTER_PEOPLE = re.compile(r"(?i)\b(?:on behalf of|for the|et al|on(?= \w+ \d))\b.*")
# This matches academic degrees that follow a name without a comma.
_COMMON_DEGREES = re.compile(
    r"(?: (?:M\.?D|Ph\.? ?D|[BMD]\.?Sc|MPH|MBBS|DPhil|PharmD|DVM|DDS|FRC\w+)\b\.?){1,6}$"
)
# This matches whatever has the form of degrees, such as "ScD", "M.B.A." or "Dr med".
_ANY_DEGREES = re.compile(
    r"(?:(?:[A-Z][a-z]{0,4}\.?-?(?=[A-Z])(?:[A-Z][a-z]{0,4}+\.?)++|Dr\.?|Prof\.?|med\.?) ?)++"
)
_HONORIFICS = re.compile(r"^(?:(?:Prof(?:essor)?|Dr|Mrs?|Ms)\.? )+")
# This matches signs of an address or a label, beyond the words that name an institution.
_ADDRESS = re.compile(
    r"(?i)[@:\d]|\b(?:schools?|facul\w+|dept|depart\w+|dipartimento|division|h[oô]s?pital\w*|research|labs?"
    r"|laborat\w+|sciences?|[ie]n?stitut\w*|univ\w*|centr(?:o|um)|zentrum|[ée]cole|polyte\w+|clinic|museum"
    r"|technolog\w+|engineering|medicine|corp|national|services?|google|microsoft|facebook|amazon|deepmind"
    r"|nvidia|USA|UK|united (?:states|kingdom)|hong kong|new (?:york|zealand)|correspond\w*|anonym\w*"
    r"|authors?|affiliations?|manuscript|article|draft|abstract|keywords?|received|journal|section|chapter"
    r"|(?-i:IBM|AI|the|of|for|in|on|at|The|OF|FOR|Nr))\b"
)
_PARTICLE = re.compile(
    rf"{PARTICLE}|[yei]|d['’].+|[ae]l-.+|de[lmg]\w*|l[oa]s|zu[mr]?|im|ben|bint[ie]?|vom|af|op|[’']t"
)
MAX_NAME_WORDS = 6  # More words without a comma are several names.


def names_in_line(line: str) -> list[str]:
    """Return the names in a line that lists people, or none if it is an address, a date or a sentence."""
    pieces = _pieces(line)
    if len(pieces) == 1 and sum(not word.islower() for word in pieces[0].split()) > MAX_NAME_WORDS:
        pieces = split_adjacent_names(pieces[0]) if is_name(pieces[0]) else []
    elif _is_inverted(pieces, line):
        pieces = split_authors(", ".join(pieces))
    names: list[str] = []
    for index, piece in enumerate(pieces):
        # Some people have only one name, which is known by the names around it.
        is_among_names = len(names) > 1 and any(map(is_name, pieces[index + 1 : index + 2]))
        if not is_name(piece) and not (is_among_names and piece.istitle() and not is_address(piece)):
            break  # An affiliation may follow the names on their line.
        names.append(piece)
    return names


def _is_inverted(pieces: list[str], line: str) -> bool:
    """Return whether commas stand inside the names, as in "Okoro, Ada" and "van Lind, B., Roy, C."."""
    if len(pieces) < 2:
        return False
    ends_in_given_name = len(pieces) == 2 and " " not in pieces[1] and line.endswith(f", {pieces[1]}")
    return " " not in pieces[0] or is_initials(pieces[1]) or ends_in_given_name


def is_address(line: str) -> bool:
    """Return whether the line names an institution, or holds an email address or a postal code."""
    return any(_ADDRESS.search(piece) or is_institution(piece) for piece in _pieces(line))


def _pieces(line: str) -> list[str]:
    """Split the line at its separators and marks, and leave out honorifics and degrees."""
    pieces: list[str] = []
    for text in _SEPARATOR.split(_AFTER_PEOPLE.sub("", line.strip())):
        piece = _HONORIFICS.sub("", " ".join(text.split()).lstrip(".-: "))
        if not re.search(r"[\w@]", piece) or re.fullmatch(r"[a-z]{1,2}", piece):
            continue
        if pieces and SUFFIX.fullmatch(piece) and not _COMMON_DEGREES.match(f" {piece}"):
            pieces[-1] += f" {piece}"
            continue
        piece = re.sub(r"^([A-Z][a-z]{2,})([A-Z][a-z]+)$", r"\1 \2", piece)  # A narrow space may be lost.
        # "MD" is a degree after a whole name, but initials after a family name.
        follows_whole_name = pieces and " " in pieces[-1] and len(piece) < 16
        if follows_whole_name and _ANY_DEGREES.fullmatch(piece) and not _is_person(piece):
            continue
        without_degrees = _COMMON_DEGREES.sub("", piece)
        piece = without_degrees if " " in without_degrees else piece
        pieces.append(
            piece if SUFFIX.fullmatch(piece.split()[-1]) else re.sub(r"(?<=[a-z]{2})\.$", "", piece)
        )
    return pieces


def _is_person(piece: str) -> bool:
    """Return whether a text in the form of degrees is rather a name, as "JUN WU" and "A.Okoro" are."""
    in_capitals = piece.isupper() and all(re.search("[AEIOUY]", word) for word in piece.split()[-2:])
    return (" " in piece and in_capitals) or bool(re.fullmatch(r"(?:[A-Z]\.)+[A-Z][a-z]{3,}", piece))


def is_name(text: str) -> bool:
    """Return whether the text has the form of a person's or a collaboration's name."""
    words = re.sub(r"\.(?=\w)", ". ", text).replace(",", " ").split()
    if re.search(r"(?:Collaboration|Consortium)$", text):
        return len(words) <= MAX_NAME_WORDS
    if _ADDRESS.search(text) or is_institution(text):
        return False
    if re.fullmatch(r"[\u4e00-\u9fff\uac00-\ud7a3]{2,4}", text):  # Chinese and Korean names have no space.
        return True
    are_capitalised = all(not word[0].islower() or _PARTICLE.fullmatch(word) for word in words)
    has_full_word = re.search(r"[^\W\d]{2}", text) is not None
    return len(words) >= 2 and are_capitalised and has_full_word


def split_adjacent_names(text: str) -> list[str]:
    """Split names that have only a space between them, such as "Ada B. Okoro Bo van Lind".

    A name ends with the first full word after its first word. Where that leaves a word over, it is one name.
    """
    names: list[list[str]] = [[]]
    for word in text.split():
        if len(names[-1]) > 1:
            last = names[-1][-1]
            if len(last) > 1 and not last.endswith(".") and not last.islower():
                names.append([])
        names[-1].append(word)
    has_long_family_name = len(names) == 2 and (
        len(names[1]) == 1 or any(word.islower() for word in names[1])
    )
    if has_long_family_name or is_institution(text):
        return [text]
    if len(names) > 1 and len(names[-1]) == 1:
        names[-2:] = [names[-2] + names[-1]]
    return [" ".join(name) for name in names]
