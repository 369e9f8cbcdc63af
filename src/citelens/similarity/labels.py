"""Read published label sets, which give section headings and citing sentences their facets.

A facet is the objective (0), the method (1) or the result (2), and each set's categories are mapped to those
three. Headings come from the National Library of Medicine's list of structured abstract labels (NLM), or from
a table in the same format. Citing sentences ("contexts") come from Teufel's citation function corpus,
CL-SciSumm and SciCite.
"""

import csv
import json
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from xml.etree import ElementTree

from citelens.config.facets import Labels
from citelens.errors import CitelensError
from citelens.parsing.markers import mask_author_years
from citelens.similarity.facets import heading_key
from citelens.similarity.words import normalize_words

Example = tuple[str, int]  # a text and its facet


def _facet_by_category(objective: str, method: str, result: str) -> dict[str, int]:
    """Map lower-case categories to facets. Each argument lists a facet's categories, with spaces between."""
    return {
        category: facet
        for facet, categories in enumerate([objective, method, result])
        for category in categories.lower().split()
    }


_NLM = _facet_by_category("background objective", "methods method", "results result conclusions")
# Teufel's citation functions. Objective: the cited work motivates this one, or has a weakness. Method: it is
# a basis, is used, is modified, is similar, or is contrasted in method. Result: its results are compared
# neutrally, are worse, or support these.
_TEUFEL = _facet_by_category("PMot Weak", "PBas PUse PModi PSim CoCoGM CoCoXY", "CoCoR0 CoCo- PSup")
_CLSCISUMM = _facet_by_category("aim hypothesis", "method", "result implication")
_SCICITE = _facet_by_category("background", "method", "result")


def read_headings(path: Path) -> dict[str, int]:
    """Return each heading's facet from rows of `heading|category`, the format of the NLM list."""
    return {heading_key(text): facet for text, facet in _read_set("nlm", path, "*.txt", _parse_headings)}


def read_contexts(labels: Labels) -> list[Example]:
    """Return the distinct, tokenised examples of each configured set of citing sentences."""
    formats = {
        "teufel": ("*xml", _parse_teufel),
        "clscisumm": ("*", _parse_clscisumm),
        "scicite": ("*.jsonl", _parse_scicite),
    }
    examples = []
    for name, (pattern, parse) in formats.items():
        if path := getattr(labels, name):
            examples += _read_set(name, path, pattern, parse)
    return examples


def _read_set(
    name: str, path: Path, pattern: str, parse: Callable[[Path], Iterator[Example]]
) -> list[Example]:
    """Return the distinct examples in a file, or in a folder's files that match the glob `pattern`.

    Each text is tokenised, without its citation markers. One that has no words left is dropped.
    """
    files = sorted(filter(Path.is_file, path.rglob(pattern))) if path.is_dir() else [path]
    examples = []
    for file in files:
        try:
            examples += [(normalize_words(mask_author_years(text)), facet) for text, facet in parse(file)]
        except (ValueError, KeyError, TypeError, SyntaxError, csv.Error) as error:
            raise CitelensError(
                f"facets.labels.{name}: {file} is not of that set ({error}). Remove it."
            ) from None
    if not examples:
        raise CitelensError(f"facets.labels.{name}: {path} holds no label of that set. See config/README.md.")
    return [(text, facet) for text, facet in dict.fromkeys(examples) if text]


def _lines(path: Path) -> list[str]:
    return path.read_text("utf-8-sig", errors="replace").split("\n")


def _parse_headings(path: Path) -> Iterator[Example]:
    """Yield the rows of `heading|category` whose category is known. Further fields are ignored."""
    for line in _lines(path):
        heading, _, rest = line.partition("|")
        category = rest.split("|")[0].strip().lower()
        if category in _NLM:
            yield heading, _NLM[category]


def _parse_teufel(path: Path) -> Iterator[Example]:
    """Yield a sentence, without its REF elements, once for each of them whose CFunc maps to a facet."""
    for sentence in ElementTree.parse(path).iter():
        functions = [marker.get("CFunc", "").lower() for marker in sentence.findall("REF")]
        facets = [_TEUFEL[function] for function in functions if function in _TEUFEL]
        if not facets:
            continue
        parts = [sentence.text or ""]
        for child in sentence:
            inner_text = "" if child.tag == "REF" else "".join(child.itertext())
            parts += [inner_text, child.tail or ""]
        for facet in facets:
            yield " ".join(parts), facet


def _parse_clscisumm(path: Path) -> Iterator[Example]:
    """Yield the citing sentences of an annotation file, which is CSV or fields between vertical bars."""
    if path.suffix.lower() == ".csv":
        rows = [
            (row.get("Citation Text"), row.get("Discourse Facet")) for row in csv.DictReader(_lines(path))
        ]
    else:
        fields = r"Citation Text:(.*?)\|\s*Reference Offset:.*?Discourse Facet:([^|\n]*)"
        rows = re.findall(fields, "\n".join(_lines(path)), re.DOTALL)
    for text, categories in rows:
        first_category = re.search("|".join(_CLSCISUMM), (categories or "").lower())  # Only the first counts.
        if text and first_category:
            without_markup = re.sub(r"</?S\b[^>]*>|&\w+;", " ", text)
            yield without_markup, _CLSCISUMM[first_category[0]]


def _parse_scicite(path: Path) -> Iterator[Example]:
    """Yield the examples of a JSON Lines file, whose sentences are under `string` or `text`."""
    for line in _lines(path):
        if line.strip():
            row = json.loads(line)
            text = row["string"] if "string" in row else row["text"]
            yield text, _SCICITE[row["label"]]
