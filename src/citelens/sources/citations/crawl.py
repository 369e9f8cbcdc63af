"""Fetch from one citation service who cites each paper of a corpus, and when.

Each paper's ids are first resolved to "works", the service's records. A paper may have several, as a preprint
and its publication do. Then each work's "citers", the papers that cite it, are fetched. Both steps are
cached. A paper whose citations could not be had is recorded as a loss, so that it is not taken as uncited.
"""

import re
import time
from collections import Counter
from collections.abc import Iterable
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from citelens.config.crawl import SERVICES, CitationService, Crawl
from citelens.errors import CitelensError
from citelens.io.progress import track
from citelens.sources.citations.openalex import OpenAlex
from citelens.sources.citations.semantic_scholar import SemanticScholar
from citelens.sources.citations.works import Work
from citelens.sources.crawl_report import CrawlReport
from citelens.sources.web.cache import DAY_SECONDS, BatchCache, month_start_time, open_downloads
from citelens.text.identifiers import canonical_id, is_arxiv_id
from citelens.text.months import date_of, format_month, month_of, this_month

_Provider = SemanticScholar | OpenAlex
_PROVIDERS: dict[str, type[_Provider]] = {
    "semantic_scholar": SemanticScholar,
    "openalex": OpenAlex,
}
_ACL_ID = re.compile(r"[A-Z]\d\d-\d{4}|\d{4}\.[a-z0-9]+-[a-z0-9]+\.\d+")
FINAL_AFTER_MONTHS = 15  # This covers a paper's first year, and time for the service to catch up.
ROWS_PER_GROUP = 2**17  # A Parquet row group is written once it has this many citations.
SCHEMA = pa.schema({"cited_id": pa.string(), "date": pa.string(), "citing_ids": pa.list_(pa.string())})


def crawl_citations(
    papers: list[dict[str, Any]],
    service: CitationService,
    settings: Crawl,
    cache: Path,
    out: Path,
    attempt: str = "",
) -> CrawlReport:
    """Write the papers' citations to the Parquet file `out`, and return what became of each paper.

    `attempt` is stored in the report, where it identifies the earlier failures that this crawl retries.
    """
    provider_class = _PROVIDERS[service]
    report = CrawlReport(SERVICES[service].title, attempt, listed=len(papers))
    ids_by_paper = _external_ids(papers, provider_class.ID_KINDS)
    if not any(ids_by_paper.values()):
        raise CitelensError(
            f"No paper has an id that {report.source} knows. Give DOIs or arXiv ids in a metadata table, "
            "or set citation_service to none."
        )
    # Cached answers are valid for the month in which they came, or for ever once every first year is over.
    newest_month = max(date_of(paper).latest for paper in papers)
    since = month_start_time(min(this_month(), newest_month + FINAL_AFTER_MONTHS))
    errors = CrawlReport(report.source)  # It holds the losses by external id or work id, and not by paper.
    with report.explain_stop(), open_downloads(cache, service, settings) as downloads:
        provider = provider_class(downloads, since)
        resolved = BatchCache(downloads.folder / "works", since)
        citers = BatchCache(downloads.folder / "citers", since)
        all_ids = sorted({name for names in ids_by_paper.values() for name in names})
        works = _resolve(provider, all_ids, resolved, settings.recheck_days, errors)
        _fetch_citers(provider, works.values(), citers, errors)

        reasons = errors.unavailable | errors.failed
        titles = {paper["paper_id"]: paper.get("title") or "" for paper in papers}
        citers_by_paper = {}
        total_stated = 0
        for paper_id, names in ids_by_paper.items():
            # A DOI is certain, but the service may have filed an arXiv page under another paper.
            misfiled = [
                name
                for name in names
                if name.startswith("ARXIV:") and name in works and not works[name].may_be(titles[paper_id])
            ]
            known = [name for name in names if name in works and name not in misfiled]
            paper_works = {works[name].id: works[name] for name in known}.values()
            lost = [name for name in names if name not in resolved]
            lost += [work.id for work in paper_works if work.citation_count and work.id not in citers]
            n_stated = sum(work.citation_count for work in paper_works)
            served = [citer for work in paper_works if work.id in citers for citer in citers[work.id].value]
            if lost:
                report.failed[paper_id] = reasons[lost[0]]
            elif misfiled and works[misfiled[0]] not in paper_works:
                report.unavailable[paper_id] = f"the service files it as '{works[misfiled[0]].title}'"
            elif not paper_works:
                report.unavailable[paper_id] = "unknown to the service" if names else "it has no id to ask by"
            elif 2 * len(served) + 2 < n_stated:  # Clearly fewer than half are served.
                report.unavailable[paper_id] = f"only {len(served)} of its {n_stated} citations are served"
            else:
                citers_by_paper[paper_id] = served
                total_stated += n_stated
        report.fetched = len(citers_by_paper)
        report.check_losses(settings)
    retrieved = datetime.fromtimestamp(min(resolved[name].at for name in works), UTC)
    report.complete_until = format_month(month_of(retrieved) - 1)
    total_served = _write_citations(citers_by_paper, out)
    report.notes.append(
        f"It counts {total_stated:,} citations and served {total_served:,}, from {retrieved:%Y-%m-%d} on."
    )
    return report


def _external_ids(papers: list[dict[str, Any]], kinds: tuple[str, ...]) -> dict[str, list[str]]:
    """Return each paper's ids of the given kinds, in forms such as "ARXIV:2004.07180" and "DOI:10.1/x".

    A preprint and its publication may be two works, so the ids of both are included.
    """
    ids = {}
    for paper in papers:
        paper_id = paper["paper_id"]
        names = [canonical_id(paper.get(key) or "") for key in ("paper_id", "arxiv", "doi", "published")]
        prefixed = [
            f"{kind}:{name}" for name in filter(is_arxiv_id, names) for kind in ("ARXIV", "ARXIV_DOI")
        ]
        prefixed += [f"DOI:{name}" for name in names if re.match(r"10\.\d+/\S+$", name)]
        if _ACL_ID.fullmatch(paper_id):
            prefixed.append(f"ACL:{paper_id}")
        ids[paper_id] = [name for name in dict.fromkeys(prefixed) if name.partition(":")[0] in kinds]
    # An id that several papers claim, such as a volume's DOI, would give each the citations of all.
    n_claims = Counter(name for names in ids.values() for name in names)
    return {paper_id: [name for name in names if n_claims[name] == 1] for paper_id, names in ids.items()}


def _resolve(
    provider: _Provider, ids: list[str], resolved: BatchCache, recheck_days: float, errors: CrawlReport
) -> dict[str, Work]:
    """Return the work of each id that the service knows, and add the new answers to `resolved`.

    An unknown id is cached as None, and is asked for again after `recheck_days`.
    """
    recheck_before = time.time() - recheck_days * DAY_SECONDS

    def needs_request(name: str) -> bool:
        entry = resolved.get(name)
        return entry is None or (entry.value is None and entry.at < recheck_before)

    batches = provider.id_batches(list(filter(needs_request, ids)))
    for batch in track(batches, "batches of ids resolved", len(batches)):
        with errors.record_errors(*batch):
            for answers in provider.resolve(batch):
                resolved.add(answers)
    return {name: Work(*resolved[name].value) for name in ids if name in resolved and resolved[name].value}


def _fetch_citers(
    provider: _Provider, works: Iterable[Work], citers: BatchCache, errors: CrawlReport
) -> None:
    """Add to `citers` the citing papers of each cited work that it does not hold yet."""
    missing = {work.id: work for work in works if work.citation_count and work.id not in citers}
    batches = provider.work_batches(list(missing.values()))
    for batch in track(batches, "batches of citations", len(batches)):
        with errors.record_errors(*(work.id for work in batch)):
            for answers in provider.citers(batch):
                citers.add(answers)


def _write_citations(citers_by_paper: dict[str, list[str]], out: Path) -> int:
    """Write one row per citation, and return their number. A citer is its date and ids, tab-separated."""
    columns: dict[str, list[object]] = {name: [] for name in SCHEMA.names}
    n_written = 0
    with pq.ParquetWriter(out, SCHEMA, compression="zstd") as writer:
        for n_papers, (paper_id, citers) in enumerate(citers_by_paper.items(), 1):
            for position, citer in enumerate(sorted(citers)):
                date, *ids = citer.split("\t")
                columns["cited_id"].append(paper_id)
                columns["date"].append(date)
                columns["citing_ids"].append(ids or [f"unnamed:{paper_id}:{position}"])
            if len(columns["date"]) >= ROWS_PER_GROUP or n_papers == len(citers_by_paper):
                writer.write_table(pa.table(columns, SCHEMA))
                n_written += len(columns["date"])
                columns = {name: [] for name in columns}
    return n_written
