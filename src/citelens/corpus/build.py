"""Build the corpus tables from staged ones: deduplicate the papers, link references, and date citations.

Staged tables are the parser's unlinked output. In them, a record's location (its file, with `:line` in a file
of many records) stands in for the paper's id, because the final ids are chosen here. A reference is an entry
of a reference list, and a mention is a citation marker in the text, tied to its reference by `key`.

A revised text is later than its paper's date, and cannot be older than its newest reference. The build tracks
that date for each paper and stores it as `text_month`, from which the text's citations count as known.
"""

import csv
import json
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain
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
from citelens.corpus.source_files import FolderTables, Sources, as_list, list_tables
from citelens.errors import CitelensError
from citelens.io.progress import log, track
from citelens.io.spreadsheet import write_csv
from citelens.sources.crawl_report import CrawlReport
from citelens.text.months import date_of


def open_catalogue(sources: Sources, staged: Path) -> Catalogue:
    """Return the deduplicated list of the staged papers, with the folders' metadata tables applied."""
    records = pq.ParquetFile(staged / "papers.parquet").read().to_pylist()
    if not records:
        example = ""
        if unreadable := _unreadable_inputs(staged):
            file, reason = unreadable[0]
            example = f" ({file}: {reason})"
        first, *others = as_list(sources)
        subject = f"{first} and the other sources hold" if others else f"{first} holds"
        raise CitelensError(
            f"{subject} no readable paper{example}. Give PDF, HTML, XML or text files, or a library's export."
        )
    return Catalogue(records, list_tables(sources))


def build_corpus(
    sources: Sources, staged: Path, out: Path, crawled: Path | None = None, fetched: Path | None = None
) -> None:
    """Write the corpus tables, `skipped.csv` and `summary.json` to `out`.

    `sources` hold the papers that were staged. If they were crawled, `crawled` is that crawl's report.
    `fetched` is a citation service's Parquet file, with its report beside it. The citations come from
    `fetched`, or else from the folders' citations tables, or else from the papers' linked references.
    """
    out.mkdir(parents=True, exist_ok=True)
    catalogue = open_catalogue(sources, staged)
    folders = list_tables(sources)
    citation_tables = [folder.citations for folder in folders if folder.citations]
    crawl_report = CrawlReport.read(crawled) if crawled else None
    service_report = CrawlReport.read(fetched.with_suffix(".json")) if fetched else None

    with table_writer(out, "sections") as writer:
        for sections in _staged_batches(staged, "sections", catalogue):
            writer.write_table(sections)
    newest = NewestReferences()
    linked = _link_references(staged, out, catalogue, newest)

    candidates: Iterable[Citation]
    if fetched and service_report:
        candidates, citation_source = read_fetched(fetched, catalogue), service_report.source
    elif citation_tables:
        candidates = chain.from_iterable(read_citations(table, catalogue) for table in citation_tables)
        citation_source = citation_tables[0].name
    else:
        candidates, citation_source = linked, "the linked references"
    citations, dropped = filter_citations(_record_cited_dates(candidates, newest))

    unlabelled: set[str] = set()  # These papers' citations are unknown, which is not the same as none.
    if service_report:
        unlabelled = set(service_report.losses())
    elif citation_tables:
        check_usable(citation_tables[0], len(citations), dropped)
        unlabelled = _outside_tables(catalogue.papers, folders, citations, linked)
    for paper in catalogue.papers:
        paper.update(labelled=paper["paper_id"] not in unlabelled, text_month=newest.text_month(paper))
    _write_table(out, "papers", catalogue.papers)
    _write_table(out, "citations", citations)

    skipped = _unreadable_inputs(staged) + catalogue.duplicates
    if crawl_report:
        skipped += crawl_report.losses().items()
    write_csv(out / "skipped.csv", ["file", "reason"], sorted(skipped))

    links_by_rejection = Counter(map(rejection_reason, linked))  # The key None counts the accepted links.
    summary = {
        "format_version": FORMAT_VERSION,
        "papers": len(catalogue.papers),
        "skipped": len(skipped),
        "merged_entries": catalogue.merged_entries,
        "merged_documents": catalogue.merged_documents,
        "unused_metadata_rows": catalogue.unused_metadata,
        "references": pq.read_metadata(out / "references.parquet").num_rows,
        "linked_references": links_by_rejection[None],
        "references_to_later_papers": links_by_rejection[BEFORE_CITED],
        "citation_source": citation_source,
        "citations_until": service_report.complete_until if service_report else None,
        "unlabelled": len(unlabelled),
        "texts": _count_text_origins(catalogue.papers) if crawl_report else {},
        "citations": len(citations),
        "citations_without_month": sum(row["month"] is None for row in citations),
        "citations_without_date": sum(row["year"] is None for row in citations),
        "dropped_citations": dict(sorted(dropped.items())),
    }
    (out / "summary.json").write_text(json.dumps(summary, indent=1))
    log.info("%d papers, %d citations, %d inputs skipped", summary["papers"], len(citations), len(skipped))


def _outside_tables(
    papers: list[Row], folders: list[FolderTables], citations: list[Row], linked: list[Citation]
) -> set[str]:
    """Return the ids of the papers whose citations the tables lack, as they do those of other sources."""
    prefixes = tuple(folder.prefix for folder in folders if folder.citations)
    beside_table = [paper for paper in papers if paper["file"].startswith(prefixes)]
    elsewhere = {paper["paper_id"] for paper in papers if not paper["file"].startswith(prefixes)}
    references = (
        (link.cited["paper_id"], link.date) for link in linked if link.cited and not rejection_reason(link)
    )
    return elsewhere | uncovered_papers(beside_table, citations, references)


def _unreadable_inputs(staged: Path) -> list[tuple[str, str]]:
    """Return the location of each input that could not be parsed, with the reason."""
    with (staged / "skipped.csv").open(newline="", encoding="utf-8") as file:
        return [(location, reason) for location, reason in csv.reader(file)]


def _record_cited_dates(citations: Iterable[Citation], newest: NewestReferences) -> Iterator[Citation]:
    """Pass the citations on, and record each cited paper's date as that of a reference."""
    for citation in citations:
        if citation.cited:
            newest.add(citation.citing_id, date_of(citation.cited))
        yield citation


def _count_text_origins(papers: list[Row]) -> dict[str, int]:
    """Count the papers by the source and the version of their text."""
    origins = Counter(f"{paper['source']}, version {paper['version'] or 'unknown'}" for paper in papers)
    return dict(sorted(origins.items()))


def _write_table(out: Path, name: str, rows: list[Row]) -> None:
    with table_writer(out, name) as writer:
        writer.write_table(pa.Table.from_pylist(rows, SCHEMAS[name]))


def _staged_batches(staged: Path, name: str, catalogue: Catalogue) -> Iterator[pa.Table]:
    """Yield a staged table batch by batch, with the papers' final ids and without the duplicate records."""
    location = "references_file" if name == "references" else "file"
    by_location = {paper[location]: paper for paper in catalogue.papers}
    file = pq.ParquetFile(staged / f"{name}.parquet")
    for group in range(file.num_row_groups):
        table = file.read_row_group(group)
        papers = map(by_location.get, table["paper_id"].to_pylist())
        ids = pa.array([paper["paper_id"] if paper else None for paper in papers], pa.string())
        yield table.set_column(0, "paper_id", ids).filter(pc.is_valid(ids))


def _link_references(
    staged: Path, out: Path, catalogue: Catalogue, newest: NewestReferences
) -> list[Citation]:
    """Write the references and mentions with their `cited_id`, and return every link that was found.

    A link to a later paper or to the citing paper itself is returned, but not written.
    """
    linker = Linker(catalogue)
    dates = {paper["paper_id"]: date_of(paper) for paper in catalogue.papers}
    links = []
    batches = zip(
        _staged_batches(staged, "references", catalogue),
        _staged_batches(staged, "mentions", catalogue),
        strict=True,
    )
    with table_writer(out, "references") as reference_writer, table_writer(out, "mentions") as mention_writer:
        for references, mentions in track(batches, "batches linked"):
            rows = []
            for reference in references.to_pylist():
                date = dates[reference["paper_id"]]
                newest.add_reference(reference)
                for row, cited in linker.link(reference, date):
                    if cited:
                        link = Citation(row["paper_id"], cited, date)
                        links.append(link)
                        row["cited_id"] = None if rejection_reason(link) else cited["paper_id"]
                    rows.append(row)
            reference_writer.write_table(pa.Table.from_pylist(rows, SCHEMAS["references"]))
            mention_writer.write_table(_link_mentions(mentions, rows))
    return list(_record_cited_dates(links, newest))


def _link_mentions(mentions: pa.Table, references: list[Row]) -> pa.Table:
    """Give each mention the `cited_id` of the reference that its key names."""
    by_key = {(row["paper_id"], row["key"]): row["cited_id"] for row in references if row["key"]}
    keys = zip(mentions["paper_id"].to_pylist(), mentions["key"].to_pylist(), strict=True)
    cited_ids = pa.array(map(by_key.get, keys), pa.string())
    return mentions.drop_columns("cited_id").append_column("cited_id", cited_ids)
