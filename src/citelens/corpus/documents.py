"""Join a library's entry with the document that holds its text, so that the two are one paper.

An *entry* is a record from a library or a database export. A *document* is any other record, such as a parsed
PDF. Both are dicts with the columns of the papers table.
"""

from collections import defaultdict
from collections.abc import Iterator

from citelens.corpus.entries import (
    MAX_SAME_KEY,
    differ,
    fill_missing,
    has_long_title,
    has_same_title,
    has_surname_of,
    ids_conflict,
    take_references,
    titles_agree,
)
from citelens.corpus.identity import are_similar, has_guessed_title
from citelens.corpus.schema import Row
from citelens.corpus.supplements import completeness, is_supplement
from citelens.corpus.titles import TitleIndex
from citelens.corpus.works import identifiers
from citelens.parsing.markup.biorxiv import is_preprint
from citelens.text.identifiers import canonical_id, is_arxiv_id
from citelens.text.names import normalize_text

ABSTRACT_KEY_CHARS = 80  # Abstracts are looked up by so many letters, more than any placeholder has.
# A paper takes these from its document, even where the entry has them.
_TEXT_FIELDS = ("file", "format", "source", "version", "version_month")


class EntryFinder:
    """Finds the entry that describes a document."""

    def __init__(self, entries: list[Row]) -> None:
        self._titles = TitleIndex(entries)
        self._by_id: dict[str, list[Row]] = defaultdict(list)
        self._by_abstract: dict[str, list[Row]] = defaultdict(list)
        self._by_attachment: dict[str, list[Row]] = defaultdict(list)
        for entry in entries:
            for key in identifiers(entry):
                self._by_id[key].append(entry)
            if key := _abstract_key(entry):
                self._by_abstract[key].append(entry)
            for name in entry["attachments"]:
                self._by_attachment[name].append(entry)

    def find(self, document: Row, files: list[str]) -> Row | None:
        """Return the entry of a document that was read from these files, or None if no single one fits."""
        for entries in self._candidates(document, files):
            distinct = {id(entry): entry for entry in entries}
            if len(distinct) == 1:
                return entries[0]
        return None

    def _candidates(self, document: Row, files: list[str]) -> Iterator[list[Row]]:
        """Yield lists of entries, from the strongest evidence to the weakest."""
        title = document["title"]
        attaching = [entry for file in files for entry in self._by_attachment.get(file, [])]
        yield attaching
        keys = [*identifiers(document), canonical_id(document["paper_id"])]
        same_id = [entry for key in keys for entry in self._by_id.get(key, [])]
        yield [entry for entry in attaching + same_id if titles_agree(title, entry["title"])]

        text = normalize_text(title)
        positions = self._titles.find_exact(text) + self._titles.find_by_ngrams(
            text, len(self._titles.titles)
        )
        similar = (self._titles.titles[position].paper for position in positions)
        same_title = [entry for entry in similar if _describes(entry, document)]
        yield same_title
        yield [entry for entry in same_title if entry["year"] == document["year"]]

        # The title that was read from a PDF may be its journal's name, while its DOI or abstract is right.
        if has_guessed_title(document["format"]) or not title:
            yield same_id
            same_opening = self._by_abstract.get(_abstract_key(document), [])[:MAX_SAME_KEY]
            yield [
                entry
                for entry in same_opening
                if are_similar(entry["abstract"], document["abstract"]) and not ids_conflict(entry, document)
            ]


def _abstract_key(record: Row) -> str:
    """Return the first letters of the abstract, or "" if it is too short to identify a paper."""
    key = normalize_text(record["abstract"][: 2 * ABSTRACT_KEY_CHARS])[:ABSTRACT_KEY_CHARS]
    return key if len(key) == ABSTRACT_KEY_CHARS else ""


def _describes(entry: Row, document: Row) -> bool:
    """Return whether an entry has the document's title, and nothing shows that it is of another paper."""
    # A library's entry for a published paper often goes with the PDF of its preprint, or the other way round.
    if ids_conflict(entry, document) and is_preprint(entry["doi"]) == is_preprint(document["doi"]):
        return False
    if are_similar(entry["abstract"], document["abstract"]):
        return titles_agree(entry["title"], document["title"])
    if not has_same_title(entry, document):
        return False
    if has_surname_of(document["authors"], entry["authors"]):
        return has_long_title(entry) or not differ(entry["year"], document["year"])
    has_other_authors = entry["authors"] and document["authors"] and not has_guessed_title(document["format"])
    return has_long_title(entry) and not has_other_authors


def fitness(document: Row, entry: Row) -> tuple[bool, bool, bool, int]:
    """Return a key that is greatest for the document from which an entry's paper should take its text."""
    has_title = are_similar(entry["title"], document["title"])
    return not is_supplement(document), bool(document["body_digest"]), has_title, completeness(document)


def merge_document(entry: Row, document: Row) -> None:
    """Give the entry the document's text and references, and whatever metadata it lacks.

    What the user wrote by hand counts for more than an export: a metadata table's cells, and the id and the
    date in a JSON record.
    """
    if is_arxiv_id(document["paper_id"]):
        document["arxiv"] = document["arxiv"] or document["paper_id"]
    fill_missing(entry, document)
    fields = {*_TEXT_FIELDS, *document.get("in_metadata", ())}
    if document.get("in_metadata") or not document["format"]:
        entry["other_ids"].append(entry["paper_id"])
        fields.add("paper_id")
    if not document["format"] and document["month"]:
        fields |= {"month", "year"}
    entry.update({field: document[field] for field in fields})
    entry["completeness"] = max(completeness(entry), completeness(document))
    if document["n_references"] and not (document["references_incomplete"] and entry["n_references"]):
        take_references(entry, document)
