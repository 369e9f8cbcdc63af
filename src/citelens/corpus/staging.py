"""Parse a folder into unlinked tables: one Parquet row group per batch of records, on all given cores."""

import codecs
import csv
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from contextlib import ExitStack
from multiprocessing import get_context
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa
from pydantic import ValidationError

from citelens.corpus.schema import SCHEMAS, table_writer
from citelens.errors import describe
from citelens.parsing.hierarchy import place_sections
from citelens.parsing.markers import read_markers
from citelens.parsing.record import Paper
from citelens.progress import track
from citelens.sources.folder import READ_ERRORS, list_folder, open_bytes, plain_name

STAGED = ("papers", "sections", "references", "mentions")
BATCH_BYTES = 8 * 2**20
MAX_RECORD_BYTES = 64 * 2**20


class Line(NamedTuple):
    place: str  # file:line. Until linking settles the ids, it stands in for the id in all tables but papers
    content: bytes


Skipped = list[tuple[str, str]]


def stage_folder(folder: Path, out: Path, results: Path | None = None, threads: int = 1) -> None:
    out.mkdir(parents=True, exist_ok=True)
    skipped: Skipped = []
    lines = track(_read_lines(folder, list_folder(folder, results).papers, skipped), "records read")
    with ExitStack() as stack:
        writers = {name: stack.enter_context(table_writer(out, name)) for name in STAGED}
        for tables, damaged in _parse_batches(_batches(lines), threads):
            skipped += damaged
            for name, table in tables.items():
                writers[name].write_table(table, row_group_size=max(1, len(table)))
    with (out / "skipped.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(skipped)


def _read_lines(folder: Path, files: list[Path], skipped: Skipped) -> Iterator[Line]:
    for path in files:
        name = path.relative_to(folder).as_posix().encode(errors="replace").decode()
        if plain_name(path).suffix != ".jsonl":
            skipped.append((name, "not a file of paper records (.jsonl)"))
            continue
        number, empty = 0, True
        try:
            with open_bytes(path) as file:
                while line := file.readline(MAX_RECORD_BYTES):
                    number += 1
                    if len(line) == MAX_RECORD_BYTES:
                        raise OSError(f"a record is larger than {MAX_RECORD_BYTES >> 20} MB")
                    if content := line.removeprefix(codecs.BOM_UTF8).strip():
                        empty = False
                        yield Line(f"{name}:{number}", content)
            if empty:
                skipped.append((name, "the file is empty"))
        except READ_ERRORS as error:
            skipped.append((name, f"reading stopped at line {max(1, number)}: {error}"))


def _batches(lines: Iterator[Line]) -> Iterator[list[Line]]:
    batch, size = [], 0
    for line in lines:
        batch.append(line)
        size += len(line.content)
        if size >= BATCH_BYTES:
            yield batch
            batch, size = [], 0
    yield batch


def _parse_batches(batches: Iterator[list[Line]], threads: int) -> Iterator[tuple[dict[str, Any], Skipped]]:
    """Parse in order, with few batches in flight, so that memory does not grow with the corpus."""
    if threads == 1:
        yield from map(_parse_batch, batches)
        return
    # Spawned workers would run the calling Snakemake script again.
    with ProcessPoolExecutor(threads, get_context("fork")) as pool:
        pending: deque[Future[tuple[dict[str, Any], Skipped]]] = deque()
        for batch in batches:
            pending.append(pool.submit(_parse_batch, batch))
            if len(pending) > 2 * threads:
                yield pending.popleft().result()
        yield from (future.result() for future in pending)


def _parse_batch(lines: list[Line]) -> tuple[dict[str, pa.Table], Skipped]:
    rows: dict[str, list[dict[str, Any]]] = {name: [] for name in STAGED}
    skipped = []
    for line in lines:
        try:
            paper = Paper.model_validate_json(line.content)
        except ValidationError as error:
            skipped.append((line.place, f"damaged record: {describe(error)}"))
            continue
        rows["papers"].append(vars(paper) | {"paper_id": paper.id, "file": line.place})
        rows["references"] += [vars(reference) | {"paper_id": line.place} for reference in paper.references]
        _add_body(paper, line.place, rows["sections"], rows["mentions"])
    return {name: pa.Table.from_pylist(rows[name], SCHEMAS[name]) for name in STAGED}, skipped


def _add_body(
    paper: Paper, place: str, sections: list[dict[str, Any]], mentions: list[dict[str, Any]]
) -> None:
    sentences: dict[tuple[int, int, int], int] = {}  # numbers them through the whole paper
    enumerations: dict[tuple[int, int, int], int] = {}
    for index, (section, level, top) in enumerate(place_sections(paper.sections)):
        where = {"paper_id": place, "section": index, "top_section": top}
        offset, masked_paragraphs = 0, []
        for paragraph in section.paragraphs:
            masked, found = read_markers(paragraph)
            masked_paragraphs.append(masked)
            for start, end, key, sentence, enumeration, context in found:
                sentence = sentences.setdefault((index, offset, sentence), len(sentences))
                if enumeration is not None:
                    enumeration = enumerations.setdefault((index, offset, enumeration), len(enumerations))
                span = {"start": offset + start, "end": offset + end, "key": key, "context": context}
                mentions.append(where | span | {"sentence": sentence, "enumeration": enumeration})
            offset += len(paragraph.text) + 1
        text = "\n".join(paragraph.text for paragraph in section.paragraphs)
        texts = {"heading": section.heading, "text": text, "masked_text": "\n".join(masked_paragraphs)}
        sections.append(where | texts | {"level": level, "number": section.number})
