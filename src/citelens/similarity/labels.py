"""Label sets: headings and citation contexts with their facet."""

import csv
import json
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from xml.etree import ElementTree

from citelens.config.facets import Labels
from citelens.errors import CitelensError
from citelens.parsing.markers import mask_unmarked
from citelens.similarity.facets import heading_key
from citelens.similarity.words import split_words


def _mapping(*labels: str) -> dict[str, int]:
    return {label: facet for facet, spelled in enumerate(labels) for label in spelled.lower().split()}


_NLM = _mapping("background objective", "methods method", "results result conclusions")
_TEUFEL = _mapping("PMot Weak", "PBas PUse PModi PSim CoCoGM CoCoXY", "CoCoR0 CoCo- PSup")
_CLSCISUMM = _mapping("aim hypothesis", "method", "result implication")
_SCICITE = _mapping("background", "method", "result")
Examples = Iterator[tuple[str, int]]


def read_headings(path: Path) -> dict[str, int]:
    """Rows of `heading|category`, as in the NLM list and in this project's own table."""
    return {heading_key(text): facet for text, facet in _read(path, "*.txt", _headings, "nlm")}


def read_contexts(labels: Labels) -> list[tuple[str, int]]:
    """The configured sets' distinct examples, as (words, facet)."""
    readers = {"teufel": ("*xml", _teufel), "clscisumm": ("*", _clscisumm), "scicite": ("*.jsonl", _scicite)}
    return [
        example
        for name, (pattern, reader) in readers.items()
        if (path := getattr(labels, name))
        for example in _read(path, pattern, reader, name)
    ]


def _read(path: Path, pattern: str, reader: Callable[[Path], Examples], name: str) -> list[tuple[str, int]]:
    examples = []
    for file in sorted(filter(Path.is_file, path.rglob(pattern))) if path.is_dir() else [path]:
        try:
            examples += [(" ".join(split_words(mask_unmarked(text))), facet) for text, facet in reader(file)]
        except (ValueError, KeyError, TypeError, SyntaxError, csv.Error) as error:
            raise CitelensError(
                f"facets.labels.{name}: {file} is not of that set ({error}). Remove it."
            ) from None
    if not examples:
        raise CitelensError(f"facets.labels.{name}: {path} holds no label of that set. See config/README.md.")
    return [example for example in dict.fromkeys(examples) if example[0]]


def _lines(path: Path) -> list[str]:
    return path.read_text("utf-8-sig", errors="replace").split("\n")


def _headings(path: Path) -> Examples:
    for line in _lines(path):
        heading, _, rest = line.partition("|")
        if (category := rest.split("|")[0].strip().lower()) in _NLM:
            yield heading, _NLM[category]


def _teufel(path: Path) -> Examples:
    for sentence in ElementTree.parse(path).iter():
        functions = [marker.get("CFunc", "").lower() for marker in sentence.findall("REF")]
        if facets := [_TEUFEL[function] for function in functions if function in _TEUFEL]:
            parts = (
                f"{'' if part.tag == 'REF' else ''.join(part.itertext())} {part.tail or ''}"
                for part in sentence
            )
            text = " ".join([sentence.text or "", *parts])
            yield from ((text, facet) for facet in facets)


def _clscisumm(path: Path) -> Examples:
    if path.suffix.lower() == ".csv":
        rows = [
            (row.get("Citation Text"), row.get("Discourse Facet")) for row in csv.DictReader(_lines(path))
        ]
    else:
        fields = r"Citation Text:(.*?)\|\s*Reference Offset:.*?Discourse Facet:([^|\n]*)"
        rows = re.findall(fields, "\n".join(_lines(path)), re.DOTALL)
    for text, spelled in rows:
        # Of several facets, the first counts.
        if text and (label := re.search("|".join(_CLSCISUMM), (spelled or "").lower())):
            yield re.sub(r"</?S\b[^>]*>|&\w+;", " ", text), _CLSCISUMM[label[0]]


def _scicite(path: Path) -> Examples:
    for row in map(json.loads, filter(str.strip, _lines(path))):
        yield row["string" if "string" in row else "text"], _SCICITE[row["label"]]
