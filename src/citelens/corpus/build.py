"""From staged tables to the corpus: settle the papers, link references and mentions, date the citations."""

import csv
import json
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from citelens.corpus.catalogue import Catalogue
from citelens.corpus.citations import (
    BEFORE_CITED,
    Citation,
    check_usable,
    filter_citations,
    read_citations,
    read_fetched,
    rejection_reason,
)
from citelens.corpus.coverage import uncovered_papers
from citelens.corpus.linking import Linker
from citelens.corpus.revisions import NewestReferences
from citelens.corpus.schema import FORMAT_VERSION, SCHEMAS, Row, table_writer
from citelens.errors import CitelensError
from citelens.io.progress import log, track
from citelens.io.spreadsheet import write_csv
from citelens.parsing.folder import find_tables
from citelens.sources.crawl_report import CrawlReport
from citelens.text.months import date_of


def open_catalogue(folder: Path, staged: Path) -> Catalogue:
    records = pq.read_table(staged / "papers.parquet").to_pylist()
    if not records:
        first = "".join(" ({}: {})".format(*row) for row in _unread(staged)[:1])
        raise CitelensError(f"{folder} holds no readable paper{first}. Add PDF, HTML, XML or text files.")
    return Catalogue(records, find_tables(folder)[0])


def _unread(staged: Path) -> list[tuple[str, str]]:
    with (staged / "skipped.csv").open(newline="", encoding="utf-8") as file:
        return [(name, reason) for name, reason in csv.reader(file)]


def build_corpus(
    folder: Path, staged: Path, out: Path, crawled: Path | None = None, fetched: Path | None = None
) -> None:
    """`crawled` is the tally of a crawled folder. `fetched` is a service's citations, beside its tally."""
    out.mkdir(parents=True, exist_ok=True)
    catalogue, skipped, table = open_catalogue(folder, staged), _unread(staged), find_tables(folder)[1]
    crawl = CrawlReport.read(crawled) if crawled else None
    service = CrawlReport.read(fetched.with_suffix(".json")) if fetched else None
    by_place = {paper["file"]: paper for paper in catalogue.papers}
    with table_writer(out, "sections") as writer:
        for sections in _kept_groups(staged, "sections", by_place):
            writer.write_table(sections)
    newest = NewestReferences()
    linked = _link(staged, out, catalogue, by_place, newest)
    given = (
        read_fetched(fetched, catalogue) if fetched else read_citations(table, catalogue) if table else linked
    )
    citations, dropped = filter_citations(_noting_dates(given, newest))
    unlabelled = set(service.losses()) if service else set()
    if table and not fetched:
        check_usable(table, len(citations), dropped)
        references = (
            (link.cited["paper_id"], link.date)
            for link in linked
            if link.cited and not rejection_reason(link)
        )
        unlabelled = uncovered_papers(catalogue.papers, citations, references)
    for paper in catalogue.papers:
        paper.update(labelled=paper["paper_id"] not in unlabelled, text_month=newest.text_month(paper))
    _write(out, "papers", catalogue.papers)
    _write(out, "citations", citations)
    skipped += [*catalogue.duplicates, *(crawl.losses().items() if crawl else [])]
    write_csv(out / "skipped.csv", ["file", "reason"], sorted(skipped))
    faults = Counter(map(rejection_reason, linked))
    summary = {
        "format_version": FORMAT_VERSION,
        "papers": len(catalogue.papers),
        "skipped": len(skipped),
        "unused_metadata_rows": catalogue.unused_metadata,
        "references": pq.read_metadata(out / "references.parquet").num_rows,
        "linked_references": faults[None],
        "references_to_later_papers": faults[BEFORE_CITED],
        "citation_source": service.source if service else table.name if table else "the linked references",
        "citations_until": service and service.complete_until,
        "unlabelled": len(unlabelled),
        "texts": dict(sorted(Counter(map(_origin, catalogue.papers)).items())) if crawl else {},
        "citations": len(citations),
        "citations_without_month": sum(row["month"] is None for row in citations),
        "citations_without_date": sum(row["year"] is None for row in citations),
        "dropped_citations": dict(sorted(dropped.items())),
    }
    (out / "summary.json").write_text(json.dumps(summary, indent=1))
    log.info("%d papers, %d citations, %d inputs skipped", summary["papers"], len(citations), len(skipped))


def _noting_dates(citations: Iterable[Citation], newest: NewestReferences) -> Iterator[Citation]:
    """Pass the citations on, and record each cited paper's date as that of a reference."""
    for citation in citations:
        if citation.cited:
            newest.add(citation.citing_id, date_of(citation.cited))
        yield citation


def _origin(paper: Row) -> str:
    return f"{paper['source']}, version {paper['version'] or 'unknown'}"


def _write(out: Path, name: str, rows: list[Row]) -> None:
    with table_writer(out, name) as writer:
        writer.write_table(pa.Table.from_pylist(rows, SCHEMAS[name]))


def _kept_groups(staged: Path, name: str, by_place: dict[str, Row]) -> Iterator[pa.Table]:
    """A staged table batch by batch, under the papers' real ids and without the duplicates."""
    file = pq.ParquetFile(staged / f"{name}.parquet")
    for group in range(file.num_row_groups):
        table = file.read_row_group(group)
        places = table["paper_id"].to_pylist()
        ids = pa.array([by_place[p]["paper_id"] if p in by_place else None for p in places], pa.string())
        yield table.set_column(0, "paper_id", ids).filter(pc.is_valid(ids))


def _link(
    staged: Path, out: Path, catalogue: Catalogue, by_place: dict[str, Row], newest: NewestReferences
) -> list[Citation]:
    """Write the references and mentions with their `cited_id`, and return every link that was found."""
    linker = Linker(catalogue)
    dates = {paper["paper_id"]: date_of(paper) for paper in catalogue.papers}
    found = []
    batches = zip(*(_kept_groups(staged, name, by_place) for name in ("references", "mentions")), strict=True)
    with table_writer(out, "references") as reference_writer, table_writer(out, "mentions") as mention_writer:
        for references, mentions in track(batches, "batches linked"):
            rows = []
            for entry in references.to_pylist():
                date = dates[entry["paper_id"]]
                newest.add_reference(entry)
                for row, cited in linker.link(entry, date):
                    if cited:
                        found.append(Citation(row["paper_id"], cited, date))
                        row["cited_id"] = None if rejection_reason(found[-1]) else cited["paper_id"]
                    rows.append(row)
            reference_writer.write_table(pa.Table.from_pylist(rows, SCHEMAS["references"]))
            by_key = {(row["paper_id"], row["key"]): row["cited_id"] for row in rows if row["key"]}
            keys = zip(mentions["paper_id"].to_pylist(), mentions["key"].to_pylist(), strict=True)
            cited_ids = pa.array(map(by_key.get, keys), pa.string())
            mention_writer.write_table(mentions.drop_columns("cited_id").append_column("cited_id", cited_ids))
    return list(_noting_dates(found, newest))
