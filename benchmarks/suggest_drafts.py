"""Make the indexes and the drafts with which `citelens suggest` is fitted and measured.

An index holds only papers up to some month. A draft is a later paper from which some references are hidden:
their entries and their markers are deleted before the draft is read, so no ranker can see them.
"""

import shutil
from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from citelens.corpus.schema import Row
from citelens.corpus.staging import records_to_tables
from citelens.corpus.view import OUTSIDE, Corpus
from citelens.embedding.papers import OPENING_CHARS, paper_text
from citelens.parsing.jsonl import ParseResult
from citelens.parsing.markers import MASK
from citelens.parsing.printing import read_files
from citelens.parsing.record import Paper, Paragraph, Reference, Section
from citelens.query.results_store import ResultsStore
from citelens.query.retriever import similarity_in_meaning
from citelens.query.snapshots import publish
from citelens.query.suggestions.drafts import Draft, read_context, read_draft
from citelens.query.suggestions.works import Works
from citelens.query.vectors import PaperVectors
from citelens.search.works import build_works_index
from citelens.text.matrices import incidence

HIDDEN_SHARE = 0.2
MIN_REFERENCES = 10
LIBRARY_SIZE = 50
MIN_CITED_IN_LIBRARY = 3  # A draft is on a library's subject if it cites this many of its entries.
_MARK = "\u2063"  # This invisible character notes where a hidden marker stood, and is removed again.


class Index(NamedTuple):
    """The works of some of a field's papers."""

    works: Works
    rows: np.ndarray  # their rows in the whole field
    has_encoder: bool = True


class Case(NamedTuple):
    """A draft with the right answers."""

    draft: Draft
    hidden: list[set[int]]  # the works that each hidden reference names, which may be none
    places: dict[int, set[int]]  # the sentences in which each hidden work was cited


class Field:
    """All papers of some results, from which indexes and drafts are cut. Indexes are kept in `folder`."""

    def __init__(self, results: Path, folder: Path) -> None:
        self._results_store = ResultsStore(results, None)
        self.corpus = self._results_store.corpus
        self._folder = folder / self._results_store.name
        self._similarity = cache(lambda text: similarity_in_meaning(self._vectors, text))

    def meaning(self, index: Index, draft: Draft) -> np.ndarray | None:
        """Return a draft's similarity in meaning to the papers of an index."""
        return self._similarity(draft.topic)[index.rows] if index.has_encoder else None

    def rows_between(self, after: int, until: int, seed: int = 0) -> np.ndarray:
        """Return in random order the papers of these months that have an abstract and enough references."""
        known = self.corpus.papers.known
        n_references = np.diff(self._lines("references")[1])
        has_abstract = pc.utf8_length(self._papers["abstract"]).to_numpy() > 0
        is_chosen = (after < known) & (known <= until) & (n_references >= MIN_REFERENCES) & has_abstract
        return np.random.default_rng(seed).permutation(np.flatnonzero(is_chosen))

    def index(self, name: str, rows: np.ndarray, tables: Sequence[str] = ("references", "mentions")) -> Index:
        """Return an index of these papers alone. A table that is not named is empty, as in an export."""
        folder, rows = self._folder / name, np.sort(rows)
        if not (folder / "results").exists():
            (folder / "corpus").mkdir(parents=True, exist_ok=True)
            shutil.copy(self.corpus.folder / "summary.json", folder / "corpus")
            pq.write_table(self._papers.take(rows), folder / "corpus/papers.parquet")
            citations = pq.read_schema(self.corpus.folder / "citations.parquet").empty_table()
            pq.write_table(citations, folder / "corpus/citations.parquet")
            for table in ("references", "mentions"):
                lines = self._take(table, rows if table in tables else rows[:0])
                pq.write_table(lines, folder / f"corpus/{table}.parquet", row_group_size=50_000)
            build_works_index(Corpus.open(folder / "corpus"), folder / "search")
            publish(folder / "results/cut/current", {part: folder / part for part in ("corpus", "search")})
        return Index(Works(ResultsStore(folder / "results", None)), rows)

    def libraries(
        self, cut: int, later: np.ndarray, n_drafts: int
    ) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Yield a library's rows with those of later papers on its subject.

        A library has the papers that one later paper and those with the most similar reference lists cite
        most. None of those papers is among its drafts.
        """
        links = self.corpus.references()
        cites = incidence(links.citing, links.cited, (len(self.corpus),) * 2)[
            :, : len(self.corpus.as_of(cut))
        ]
        weighted = cites.multiply(1 / np.sqrt(1 + cites[: cites.shape[1]].sum(0))).tocsr()
        for owner in later:
            coupling = (weighted[: cites.shape[1]] @ weighted[owner].T).toarray().ravel()
            counts = np.asarray(weighted[[owner, *np.argsort(-coupling)[:20]]].sum(0)).ravel()
            rows = np.argsort(-counts, kind="stable")[:LIBRARY_SIZE]
            n_cited = np.asarray(cites[later][:, rows].sum(1)).ravel()
            drafts = later[(n_cited >= MIN_CITED_IN_LIBRARY) & (later != owner)][:n_drafts]
            if counts[rows].all() and len(drafts):
                yield rows, drafts

    def case(self, index: Index, row: int, share: float = HIDDEN_SHARE, placeholders: bool = False) -> Case:
        """Return a paper as a draft that lacks a share of its references, or has "[?]" in their places."""
        references = self._references(index, row)
        named = index.works.named_by(references)
        is_hidden = np.random.default_rng(row).random(len(references)) < share
        hidden_works = set().union(*(works for works, hide in zip(named, is_hidden, strict=True) if hide))
        is_hidden |= np.array([bool(works & hidden_works) for works in named], bool)  # It is listed twice.
        hidden = {references[entry]["key"] or str(entry): named[entry] for entry in np.flatnonzero(is_hidden)}
        visible = [references[entry] for entry in np.flatnonzero(~is_hidden)]

        marked = self._draft(row, visible, list(hidden), "[?]" if placeholders else "")
        places: dict[int, set[int]] = {}
        sentences = []
        for position, sentence in enumerate(marked.sentences):
            parts = sentence.text.split(_MARK)
            for number in parts[1:-1:2]:
                for work in list(hidden.values())[int(number)] if number.isdigit() else ():
                    places.setdefault(work, set()).add(position)
            sentences.append(sentence._replace(text="".join(parts[::2])))
        topic = "".join(marked.topic.split(_MARK)[::2])
        return Case(marked._replace(topic=topic, sentences=sentences), list(hidden.values()), places)

    def excerpt_case(self, index: Index, row: int, rng: np.random.Generator) -> Case:
        """Return a few sentences of a paper as an early draft, which lacks all that they do not cite."""
        case = self.case(index, row, share=rng.choice([0.3, 0.6]), placeholders=rng.random() < 0.3)
        draft, n_sentences = case.draft, int(np.exp(rng.uniform(0.5, 4)))
        start = int(rng.integers(max(1, len(draft.sentences) // 4)))
        sentences = draft.sentences[start : start + n_sentences]
        keys = {key for sentence in sentences for key in sentence.keys}
        draft = draft._replace(
            sentences=sentences, references=[e for e in draft.references if e["key"] in keys]
        )
        if rng.random() < 0.4:  # It has no abstract yet.
            text = " ".join(sentence.text for sentence in sentences).replace(MASK, " ")
            draft = draft._replace(topic=paper_text(draft.title, text[:OPENING_CHARS]))
        elsewhere = index.works.named_by(
            [entry for entry in case.draft.references if entry["key"] not in keys]
        )
        places = {work: {place - start for place in found} for work, found in case.places.items()}
        return Case(draft, case.hidden + elsewhere, places)

    def context_cases(self, index: Index, row: int, n_sentences: int) -> list[Case]:
        """Return some of a paper's citing sentences as typed ones. Half keep no marker at all."""
        references = self._references(index, row)
        named = dict(
            zip((entry["key"] for entry in references), index.works.named_by(references), strict=True)
        )
        sentences = self._draft(row, references, [], "").sentences
        citing = [
            sentence for sentence in sentences if sentence.keys and 8 <= len(sentence.text.split()) <= 60
        ]
        cases = []
        for number, position in enumerate(np.random.default_rng(row).permutation(len(citing))[:n_sentences]):
            text = citing[position].text.replace(MASK, "[?]" if (row + number) % 2 else "")
            hidden = [named[key] for key in dict.fromkeys(citing[position].keys)]
            cases.append(Case(read_context(text), hidden, {work: {0} for works in hidden for work in works}))
        return cases

    def whole_draft(self, row: int) -> Draft:
        """Return a paper with all its references, as a draft for an index of another field."""
        references = [entry | {"cited": OUTSIDE} for entry in self._take("references", [row]).to_pylist()]
        return self._draft(row, references, [], "")

    def _references(self, index: Index, row: int) -> list[Row]:
        references = self._take("references", [row])
        ids = self._papers["paper_id"].take(index.rows).combine_chunks()
        cited = pc.index_in(references["cited_id"], ids).fill_null(OUTSIDE)
        return references.append_column("cited", cited).to_pylist()

    def _draft(self, row: int, references: list[Row], hidden: list[str], placeholder: str) -> Draft:
        """Write a paper's record anew without the hidden keys' markers, and read that as any file is read."""
        mentions = [
            line for line in self._take("mentions", [row]).to_pylist() if line["sentence"] is not None
        ]
        sections = []
        for section in self._take("sections", [row]).to_pylist():
            cites = [(m["start"], m["end"], m["key"]) for m in mentions if m["section"] == section["section"]]
            paragraphs = _paragraphs_without(section["text"], cites, hidden, placeholder)
            sections.append(
                Section(heading=section["heading"], level=section["level"], paragraphs=paragraphs)
            )
        paper = self._papers.take([row]).to_pylist()[0]
        keys = [Reference(key=entry["key"]) for entry in references]
        record = Paper(id="draft", title=paper["title"] or "Untitled", sections=sections, references=keys)
        tables = records_to_tables([ParseResult("draft", record.model_dump_json().encode())])[0]
        lines = (tables[name].to_pylist() for name in ("sections", "mentions"))
        return read_draft(paper | {"cited": OUTSIDE}, *lines, references)

    @cached_property
    def _vectors(self) -> PaperVectors:
        return PaperVectors.open(self._results_store)

    @cached_property
    def _papers(self) -> pa.Table:
        return pq.read_table(self.corpus.folder / "papers.parquet")

    @cache  # noqa: B019, since a field lives as long as the process
    def _lines(self, name: str) -> tuple[pa.Table, np.ndarray, np.ndarray]:
        """Return a table, where each row's lines start among the sorted positions, and those positions."""
        file = pq.ParquetFile(self.corpus.folder / f"{name}.parquet")
        table = file.read([column for column in file.schema_arrow.names if column != "masked_text"])
        rows = self.corpus.rows(table["paper_id"])
        order = np.argsort(rows, kind="stable")
        return table, np.searchsorted(rows[order], np.arange(len(self.corpus) + 1)), order

    def _take(self, name: str, rows: Sequence[int]) -> pa.Table:
        """Return the lines of these papers. A paper's lines lie together in each table."""
        table, starts, order = self._lines(name)
        spans = [
            (order[starts[row]], starts[row + 1] - starts[row])
            for row in rows
            if starts[row] < starts[row + 1]
        ]
        return pa.concat_tables([table[:0], *(table.slice(*span) for span in spans)]).combine_chunks()


def _paragraphs_without(
    text: str, cites: list[tuple[int, int, str | None]], hidden: list[str], placeholder: str
) -> list[Paragraph]:
    """Return a section's paragraphs without the markers of the hidden keys, but with their places noted."""
    keys_by_span: dict[tuple[int, int], list[str | None]] = {}
    for start, end, key in sorted(cites, key=lambda cite: cite[:2]):
        keys_by_span.setdefault((start, end), []).append(key)
    new_text, new_cites, position = "", [], 0
    for (start, end), keys in keys_by_span.items():
        new_text += text[position:start]
        kept = [key for key in keys if key not in hidden]
        new_text += "".join(f"{_MARK}{hidden.index(key)}{_MARK}" for key in keys if key in hidden)
        if len(kept) < len(keys):
            new_text += placeholder
        if kept:  # The printed marker might name a hidden work too, so a neutral one stands for it.
            new_cites += [(len(new_text), len(new_text) + 3, key) for key in kept]
            new_text += "[0]"
        position = max(position, end)
    paragraphs, offset = [], 0
    for part in (new_text + text[position:]).split("\n"):
        inside = [
            (a - offset, b - offset, key) for a, b, key in new_cites if offset <= a < offset + len(part)
        ]
        paragraphs.append(Paragraph(text=part, cites=inside))
        offset += len(part) + 1
    return paragraphs


def file_drafts(files: list[Path], folder: Path) -> dict[str, Draft]:
    """Return the readable files as drafts by name. Their parsed records are kept in `folder`."""
    folder.mkdir(parents=True, exist_ok=True)
    new = [file for file in files if not (folder / file.name).exists()]
    for outcome in read_files(new, "pdfium", None) if new else ():
        (folder / Path(outcome.place).name).write_bytes(outcome.record)
    drafts = {}
    for file in files:
        if record := (folder / file.name).read_bytes():
            tables = records_to_tables([ParseResult(file.name, record)])[0]
            (paper,), sections, mentions, references = (
                tables[name].to_pylist() for name in ("papers", "sections", "mentions", "references")
            )
            unlinked = [entry | {"cited": OUTSIDE} for entry in references]
            drafts[file.name] = read_draft(paper | {"cited": OUTSIDE}, sections, mentions, unlinked)
    return drafts
