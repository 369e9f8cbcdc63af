"""Parse a folder into unlinked tables: one Parquet row group per batch of records, on all given cores."""

import csv
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import ExitStack
from itertools import chain
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from citelens.config.parsing import PdfLibrary
from citelens.corpus.identity import describe_body
from citelens.corpus.schema import SCHEMAS
from citelens.corpus.supplements import rate_completeness
from citelens.io.cache import Cache
from citelens.io.files import path_as_text
from citelens.io.progress import track
from citelens.parsing.cache import parse_new_files
from citelens.parsing.folder import list_folder
from citelens.parsing.hierarchy import place_sections
from citelens.parsing.jsonl import ParseResult, holds_records, read_records, validate_record
from citelens.parsing.limits import UnreadableError
from citelens.parsing.markers import mask_citations
from citelens.parsing.pool import worker_pool
from citelens.parsing.record import Paper

# Staged papers also hold what tells copies, supplements and unrelated files of one name apart.
_COMPARED = pa.schema({"opening": pa.string(), "body_digest": pa.string(), "completeness": pa.int32()})
STAGED = {
    "papers": pa.unify_schemas([SCHEMAS["papers"], _COMPARED]),
    **{name: SCHEMAS[name] for name in ("sections", "references", "mentions")},
}
BATCH_BYTES = 8 * 2**20
Skipped = list[tuple[str, str]]


def stage_folder(
    folder: Path,
    out: Path,
    cache: Cache = Cache(),
    results: Path | None = None,
    pdf_library: PdfLibrary = "pdfium",
    threads: int = 1,
) -> None:
    """Until linking settles the ids, a record's place stands in for its id in all tables but `papers`."""
    out.mkdir(parents=True, exist_ok=True)
    skipped: Skipped = []
    files = {path_as_text(path.relative_to(folder)): path for path in list_folder(folder, results).papers}
    parsed = parse_new_files(
        {n: p for n, p in files.items() if not holds_records(p)}, cache, pdf_library, threads
    )
    lines = track(_records(files, parsed, skipped), "records read")
    with ExitStack() as stack:
        writers = {
            name: stack.enter_context(pq.ParquetWriter(out / f"{name}.parquet", schema, compression="zstd"))
            for name, schema in STAGED.items()
        }
        for tables, damaged in _parse_batches(_batches(lines), threads):
            skipped += damaged
            for name, table in tables.items():
                writers[name].write_table(table, row_group_size=max(1, len(table)))
    with (out / "skipped.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(skipped)


def _records(
    files: dict[str, Path], parsed: Iterator[ParseResult], skipped: Skipped
) -> Iterator[ParseResult]:
    listed = (read_records(name, path) for name, path in files.items() if holds_records(path))
    for outcome in chain(parsed, *listed):
        if outcome.error:
            skipped.append((outcome.place, outcome.error))
        else:
            yield outcome


def _batches(lines: Iterator[ParseResult]) -> Iterator[list[ParseResult]]:
    batch, size = [], 0
    for line in lines:
        batch.append(line)
        size += len(line.record)
        if size >= BATCH_BYTES:
            yield batch
            batch, size = [], 0
    yield batch


def _parse_batches(
    batches: Iterator[list[ParseResult]], threads: int
) -> Iterator[tuple[dict[str, Any], Skipped]]:
    """Parse in order, with few batches in flight, so that memory does not grow with the corpus."""
    if threads == 1:
        yield from map(records_to_tables, batches)
        return
    first = next(batches)  # by now the files are parsed, and their workers have ended
    with worker_pool(threads) as pool:
        pending: deque[Future[tuple[dict[str, Any], Skipped]]] = deque()
        for batch in chain([first], batches):
            pending.append(pool.schedule(records_to_tables, [batch]))
            if len(pending) > 2 * threads:
                yield pending.popleft().result()
        yield from (future.result() for future in pending)


def records_to_tables(lines: list[ParseResult]) -> tuple[dict[str, pa.Table], Skipped]:
    rows: dict[str, list[dict[str, Any]]] = {name: [] for name in STAGED}
    skipped = []
    for line in lines:
        try:
            paper = validate_record(line.record)
        except UnreadableError as error:
            skipped.append((line.place, str(error)))
            continue
        compared = describe_body(paper) | {"completeness": rate_completeness(paper, line.place)}
        rows["papers"].append(vars(paper) | compared | {"paper_id": paper.id, "file": line.place})
        rows["references"] += [vars(reference) | {"paper_id": line.place} for reference in paper.references]
        _add_body(paper, line.place, rows["sections"], rows["mentions"])
    return {name: pa.Table.from_pylist(rows[name], STAGED[name]) for name in STAGED}, skipped


def _add_body(
    paper: Paper, place: str, sections: list[dict[str, Any]], mentions: list[dict[str, Any]]
) -> None:
    sentences: dict[tuple[int, int, int], int] = {}  # numbers them through the whole paper
    enumerations: dict[tuple[int, int, int], int] = {}
    for index, (section, level, top) in enumerate(place_sections(paper.sections)):
        where = {"paper_id": place, "section": index, "top_section": top}
        offset, masked_paragraphs = 0, []
        prose = [paragraph for paragraph in section.paragraphs if not paragraph.aside]
        for aside in (paragraph for paragraph in section.paragraphs if paragraph.aside):
            mentions += [where | {"key": m.key, "context": m.context} for m in mask_citations(aside)[1]]
        for paragraph in prose:
            masked, found = mask_citations(paragraph)
            masked_paragraphs.append(masked)
            for start, end, key, sentence, enumeration, context in found:
                sentence = sentences.setdefault((index, offset, sentence), len(sentences))
                if enumeration is not None:
                    enumeration = enumerations.setdefault((index, offset, enumeration), len(enumerations))
                span = {"start": offset + start, "end": offset + end, "key": key, "context": context}
                mentions.append(where | span | {"sentence": sentence, "enumeration": enumeration})
            offset += len(paragraph.text) + 1
        text = "\n".join(paragraph.text for paragraph in prose)
        texts = {"heading": section.heading, "text": text, "masked_text": "\n".join(masked_paragraphs)}
        sections.append(
            where | texts | {"level": level, "number": section.number, "appendix": section.appendix}
        )
