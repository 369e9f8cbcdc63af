"""Parse a corpus's sources into "staged" Parquet tables, whose references are not yet linked to papers.

This is the first step in building a corpus. The next one merges copies, settles the papers' ids and links the
references. There are four tables: `papers`, `sections`, `references` (the entries of each reference list) and
`mentions` (the citation markers in the text).

A record is one paper as JSON, parsed from a document or read from a JSON Lines file. Its "place" is the
file's name, with the line's number in the second case. Until the ids are settled, the place stands in for
`paper_id` in all tables but `papers`.
"""

import csv
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future
from contextlib import ExitStack
from itertools import chain
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from citelens.config.parsing import PdfLibrary
from citelens.corpus.attachments import Attachments
from citelens.corpus.identity import describe_body
from citelens.corpus.schema import SCHEMAS
from citelens.corpus.source_files import Sources, list_sources
from citelens.corpus.supplements import rate_completeness
from citelens.io.cache import Cache
from citelens.io.progress import track
from citelens.parsing.cache import parse_new_files
from citelens.parsing.drafts.tex_project import names_other_files
from citelens.parsing.hierarchy import place_sections
from citelens.parsing.jsonl import ParseResult, holds_records, read_records, validate_record
from citelens.parsing.limits import UnreadableError
from citelens.parsing.markers import mask_citations
from citelens.parsing.pool import worker_pool
from citelens.parsing.record import Paper, Reference
from citelens.text.author_cleaning import decode_entities

# Staged papers have these further columns, by which the linking step tells copies of a paper, its supplements
# and unrelated files of the same name apart, and joins a library's entry with its attached files.
_COMPARISON_COLUMNS = pa.schema(
    {
        "opening": pa.string(),
        "body_digest": pa.string(),
        "completeness": pa.int32(),
        "n_references": pa.int32(),
        "attachments": pa.list_(pa.string()),
    }
)
STAGED_SCHEMAS = {
    "papers": pa.unify_schemas([SCHEMAS["papers"], _COMPARISON_COLUMNS]),
    **{name: SCHEMAS[name] for name in ("sections", "references", "mentions")},
}
BATCH_BYTES = 8 * 2**20  # A batch ends once its records' JSON reaches this size.
MISSING_ATTACHMENT = "an attached PDF is missing, so its entry has no full text from it"
Skipped = list[tuple[str, str]]  # Each pair is a place and the reason why it could not be read.


def stage_folder(
    sources: Sources,
    out: Path,
    cache: Cache = Cache(),
    results: Path | None = None,
    pdf_library: PdfLibrary = "pdfium",
    threads: int = 1,
) -> list[Path]:
    """Write the sources' four tables to `out`, and list the unreadable files and records in skipped.csv.

    The work is spread over `threads` processes, and each batch of records becomes one Parquet row group.
    `results` is the run's results folder, whose outputs are not read as papers if it lies inside a source.
    PDFs outside the sources are read too if an entry has them attached. Their paths are returned, with those
    of the files that a LaTeX document names, since a change to any of them changes the tables.
    """
    out.mkdir(parents=True, exist_ok=True)
    skipped: Skipped = []
    source_files = list_sources(sources, results)
    attachments = Attachments(source_files)
    with ExitStack() as stack:
        writers = {
            name: stack.enter_context(pq.ParquetWriter(out / f"{name}.parquet", schema, compression="zstd"))
            for name, schema in STAGED_SCHEMAS.items()
        }

        def stage(files: dict[str, Path]) -> None:
            documents = {name: path for name, path in files.items() if not holds_records(path)}
            parsed = parse_new_files(documents, cache, pdf_library, threads)
            records = track(_readable_records(files, parsed, skipped), "records read")
            for tables, invalid in _parse_batches(_batches(records), threads):
                skipped.extend(invalid)
                tables["papers"] = _with_attachments_named(tables["papers"], attachments)
                for name, table in tables.items():
                    writers[name].write_table(table, row_group_size=max(1, len(table)))

        stage(source_files)
        attached = attachments.found_outside()
        skipped += [(name, MISSING_ATTACHMENT) for name in attachments.outside if name not in attached]
        if attached:
            stage(attached)
    with (out / "skipped.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(skipped)
    return [*attachments.outside.values(), *_named_by_latex(source_files.values())]


def _named_by_latex(files: Iterable[Path]) -> Iterator[Path]:
    for path in filter(names_other_files, files):
        from citelens.parsing.drafts.latex import included_files  # This import is slow, and seldom needed.

        yield from included_files(path)


def _with_attachments_named(papers: pa.Table, attachments: Attachments) -> pa.Table:
    """Return the staged papers with the names of their attached files in place of the paths."""
    names = [
        list(filter(None, (attachments.name(path, place) for path in paths)))
        for paths, place in zip(papers["attachments"].to_pylist(), papers["file"].to_pylist(), strict=True)
    ]
    field = papers.schema.field("attachments")
    return papers.set_column(papers.column_names.index(field.name), field, pa.array(names, field.type))


def _readable_records(
    files: dict[str, Path], parsed: Iterator[ParseResult], skipped: Skipped
) -> Iterator[ParseResult]:
    """Yield the parsed documents' records and then the JSON Lines files', and add failures to `skipped`."""
    from_jsonl = (read_records(name, path) for name, path in files.items() if holds_records(path))
    for result in chain(parsed, *from_jsonl):
        if result.error:
            skipped.append((result.place, result.error))
        else:
            yield result


def _batches(records: Iterator[ParseResult]) -> Iterator[list[ParseResult]]:
    """Group the records into batches of about BATCH_BYTES. The last batch may be empty."""
    batch, size = [], 0
    for parsed in records:
        batch.append(parsed)
        size += len(parsed.record)
        if size >= BATCH_BYTES:
            yield batch
            batch, size = [], 0
    yield batch


def _parse_batches(
    batches: Iterator[list[ParseResult]], threads: int
) -> Iterator[tuple[dict[str, Any], Skipped]]:
    """Yield each batch's tables in order, with few in flight, so that memory stays bounded."""
    if threads == 1:
        yield from map(records_to_tables, batches)
        return
    first = next(batches)  # After this the documents are parsed, and their workers have ended.
    with worker_pool(threads) as pool:
        pending: deque[Future[tuple[dict[str, Any], Skipped]]] = deque()
        for batch in chain([first], batches):
            pending.append(pool.schedule(records_to_tables, [batch]))
            if len(pending) > 2 * threads:
                yield pending.popleft().result()
        yield from (future.result() for future in pending)


def records_to_tables(records: list[ParseResult]) -> tuple[dict[str, pa.Table], Skipped]:
    """Validate the records, and return their four tables by name, and the invalid records' errors."""
    rows: dict[str, list[dict[str, Any]]] = {name: [] for name in STAGED_SCHEMAS}
    skipped = []
    for parsed in records:
        try:
            paper = validate_record(parsed.record)
        except UnreadableError as error:
            skipped.append((parsed.place, str(error)))
            continue
        _decode_entities(paper)
        comparison = describe_body(paper) | {"completeness": rate_completeness(paper, parsed.place)}
        comparison["n_references"] = len(paper.references)
        fields = vars(paper) | {"cited_by_year": [vars(counted) for counted in paper.cited_by_year]}
        rows["papers"].append(fields | comparison | {"paper_id": paper.id, "file": parsed.place})
        rows["references"] += [vars(reference) | {"paper_id": parsed.place} for reference in paper.references]
        _add_body(paper, parsed.place, rows["sections"], rows["mentions"])
    return {name: pa.Table.from_pylist(rows[name], STAGED_SCHEMAS[name]) for name in STAGED_SCHEMAS}, skipped


def _decode_entities(paper: Paper) -> None:
    """Decode the XML entities that an extractor has left in the names of a paper and of its references."""
    works: list[Paper | Reference] = [paper, *paper.references]
    for work in works:
        if "&" in "".join(work.authors):
            work.authors = list(map(decode_entities, work.authors))


def _add_body(
    paper: Paper, place: str, sections: list[dict[str, Any]], mentions: list[dict[str, Any]]
) -> None:
    """Append a row to `sections` for each of the paper's sections, and to `mentions` for each citation.

    An enumeration is a run of markers that cites several papers, such as "[3, 7]". Masked text has a
    placeholder in place of each run of markers.
    """
    # These map (section, paragraph's offset, index within the paragraph) to a number within the whole paper.
    sentence_numbers: dict[tuple[int, int, int], int] = {}
    enumeration_numbers: dict[tuple[int, int, int], int] = {}
    for index, (section, level, top_section) in enumerate(place_sections(paper.sections)):
        where = {"paper_id": place, "section": index, "top_section": top_section}

        # An aside is a caption, table or footnote. Its citations count, but its text is not stored.
        for aside in (paragraph for paragraph in section.paragraphs if paragraph.aside):
            _, found = mask_citations(aside)
            mentions += [where | {"key": mention.key, "context": mention.context} for mention in found]

        prose = [paragraph for paragraph in section.paragraphs if not paragraph.aside]
        masked_paragraphs = []
        offset = 0  # This is where the paragraph starts in the section's text.
        for paragraph in prose:
            masked, found = mask_citations(paragraph)
            masked_paragraphs.append(masked)
            for start, end, key, sentence, enumeration, context in found:
                sentence = sentence_numbers.setdefault((index, offset, sentence), len(sentence_numbers))
                if enumeration is not None:
                    position = (index, offset, enumeration)
                    enumeration = enumeration_numbers.setdefault(position, len(enumeration_numbers))
                span = {"start": offset + start, "end": offset + end, "key": key, "context": context}
                mentions.append(where | span | {"sentence": sentence, "enumeration": enumeration})
            offset += len(paragraph.text) + 1

        sections.append(
            {
                **where,
                "heading": section.heading,
                "text": "\n".join(paragraph.text for paragraph in prose),
                "masked_text": "\n".join(masked_paragraphs),
                "level": level,
                "number": section.number,
                "appendix": section.appendix,
            }
        )
