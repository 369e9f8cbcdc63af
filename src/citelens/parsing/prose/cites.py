"""Find the citation markers in the paragraphs of a PDF or plain text, and link them to the reference list.

A marker is numeric ("[3]", "(3)" or a superscript), a label ("[OL10]"), or author-year ("Okoro, 2010"). Each
citation is stored as (start, end, key): the marker's span in its paragraph, and the key of the reference, or
None if no reference fits. The PDF reader has put superscripts between two special characters.
"""

import re
from collections.abc import Iterator
from itertools import pairwise

from citelens.parsing.limits import MAX_RANGE
from citelens.parsing.prose.author_year import AuthorYearLinker, Cite
from citelens.parsing.prose.repair import SUPERSCRIPT, SUPERSCRIPT_END, SUPERSCRIPT_START
from citelens.parsing.record import Paragraph, Reference
from citelens.text.names import normalize_text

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
MIN_CITED_WORKS = 4  # Fewer markers than this may be footnotes or intervals.
MIN_LISTED_SHARE = 0.6  # A list with less than this share of the works that the text cites is incomplete.


def link_markers(texts: list[str], references: list[Reference], labels: list[str | None]) -> list[Paragraph]:
    """Return each text as a paragraph with its citations. `labels` has each reference's label, or None."""
    keys = {
        _normalize_label(label): reference.key
        for label, reference in zip(labels, references, strict=True)
        if label
    }
    numeric_style = _choose_numeric_style(texts, keys)
    author_year = AuthorYearLinker(references)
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


def is_list_incomplete(texts: list[str], linked: list[Paragraph], labels: list[str | None]) -> bool:
    """Return whether the text cites far more works than the reference list has, or has markers but no list.

    `texts` are the paragraphs as they were read, and `linked` are the same with their citations. `labels` has
    each reference's label, or None.
    """
    cited_keys = {key for paragraph in linked for _, _, key in paragraph.cites if key}
    # Superscripts and parentheses also number footnotes and equations, so where markers have been linked,
    # only their style counts.
    styles = list(_STYLE_WEIGHTS)
    if cited_keys:
        style = _choose_numeric_style(texts, {label: label for label in labels if label})
        styles = [style] if style else []
    whole_text = "\n".join(texts)
    n_needed = max((_count_cited_numbers(whole_text, style) for style in styles), default=0)
    unknown = {
        normalize_text(paragraph.text[start:end])
        for paragraph in linked
        for start, end, key in paragraph.cites
        if key is None and paragraph.text[start].isalpha()
    }
    n_needed = max(n_needed, len(cited_keys) + len(unknown))
    return n_needed >= MIN_CITED_WORKS and len(labels) < MIN_LISTED_SHARE * n_needed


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
