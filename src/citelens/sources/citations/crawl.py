"""Resolve a corpus's papers at one service, and fetch who cites each and when."""

import re
import time
from collections import Counter
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from citelens.config.crawl import SERVICES, CitationService, Crawl
from citelens.errors import CitelensError
from citelens.io.progress import track
from citelens.sources.citations.citers import Work
from citelens.sources.citations.openalex import OpenAlex
from citelens.sources.citations.semantic_scholar import SemanticScholar
from citelens.sources.crawl_report import CrawlReport
from citelens.sources.web.cache import DAY, Ledger, open_downloads, start_of
from citelens.text.identifiers import canonical_id, is_arxiv_id
from citelens.text.months import date_of, format_month, month_of, this_month

_PROVIDERS: dict[str, type[SemanticScholar | OpenAlex]] = {
    "semantic_scholar": SemanticScholar,
    "openalex": OpenAlex,
}
_ACL_ID = re.compile(r"[A-Z]\d\d-\d{4}|\d{4}\.[a-z0-9]+-[a-z0-9]+\.\d+")
SETTLED_MONTHS = 15  # after a paper's month: its first year, and time for the service to catch up
SCHEMA = pa.schema({"cited_id": pa.string(), "date": pa.string(), "citing_ids": pa.list_(pa.string())})


def crawl_citations(
    papers: list[dict[str, Any]],
    service: CitationService,
    settings: Crawl,
    cache: Path,
    out: Path,
    attempt: str = "",
) -> CrawlReport:
    provider = _PROVIDERS[service]
    tally, ids = CrawlReport(SERVICES[service].title, attempt, len(papers)), _ids(papers, provider.ID_KINDS)
    if not any(ids.values()):
        raise CitelensError(
            f"No paper has an id that {tally.source} knows. Give DOIs or arXiv ids in a metadata table, "
            "or set citation_service to none."
        )
    # Answers are good for the month in which they came, or for ever once every first year is over.
    since = start_of(min(this_month(), max(date_of(paper).latest for paper in papers) + SETTLED_MONTHS))
    losses = CrawlReport(tally.source)
    with tally.reporting(), open_downloads(cache, service, settings) as downloads:
        client = provider(downloads, since)
        works, citers = (Ledger(downloads.folder / name, since) for name in ("works", "citers"))
        recheck = time.time() - settings.recheck_days * DAY
        wanted = sorted({name for own in ids.values() for name in own})
        new = [n for n in wanted if n not in works or (works[n].value is None and works[n].at < recheck)]
        batches = client.id_batches(new)
        for batch in track(batches, "batches of ids resolved", len(batches)):
            with losses.trying(*batch):
                for answers in client.resolve(batch):
                    works.add(answers)
        found = {name: Work(*works[name].value) for name in wanted if name in works and works[name].value}
        cited = {work.id: work for work in found.values() if work.expected and work.id not in citers}
        groups = client.work_batches(list(cited.values()))
        for group in track(groups, "batches of citations", len(groups)):
            with losses.trying(*(work.id for work in group)):
                for lists in client.citers(group):
                    citers.add(lists)

        reasons, counted = losses.unavailable | losses.failed, {}
        for paper_id, names in ids.items():
            own = {found[name].id: found[name] for name in names if name in found}
            lists = {work: citers[work].value for work in own if work in citers}
            lost = [name for name in names if name not in works]
            lost += [work.id for work in own.values() if work.expected and work.id not in lists]
            expected, received = sum(work.expected for work in own.values()), sum(map(len, lists.values()))
            if lost:
                tally.failed[paper_id] = reasons[lost[0]]
            elif not own:
                tally.unavailable[paper_id] = "unknown to the service" if names else "it has no id to ask by"
            elif 2 * received + 2 < expected:
                tally.unavailable[paper_id] = f"only {received} of its {expected} citations are served"
            else:
                counted[paper_id] = (expected, lists)
        tally.fetched = len(counted)
        tally.judge(settings)
    retrieved = datetime.fromtimestamp(min(works[name].at for name in found), UTC)
    tally.complete_until = format_month(month_of(retrieved) - 1)
    expected, received = (
        sum(n for n, _ in counted.values()),
        _write({p: own for p, (_, own) in counted.items()}, out),
    )
    tally.notes.append(
        f"It counts {expected:,} citations and served {received:,}, from {retrieved:%Y-%m-%d} on."
    )
    return tally


def _ids(papers: list[dict[str, Any]], kinds: tuple[str, ...]) -> dict[str, list[str]]:
    """A preprint and its publication may be two works, so both are asked for."""
    ids = {}
    for paper in papers:
        names = [canonical_id(paper.get(key) or "") for key in ("paper_id", "arxiv", "doi", "published")]
        own = [f"ARXIV:{name}" for name in names if is_arxiv_id(name)]
        own += [f"DOI:{name}" for name in names if re.match(r"10\.\d+/\S+$", name)]
        own += [f"ACL:{paper['paper_id']}"] * bool(_ACL_ID.fullmatch(paper["paper_id"]))
        ids[paper["paper_id"]] = [name for name in dict.fromkeys(own) if name.partition(":")[0] in kinds]
    # An id that several papers claim, such as a volume's DOI, would give each the citations of all.
    claims = Counter(name for own in ids.values() for name in own)
    return {paper_id: [name for name in own if claims[name] == 1] for paper_id, own in ids.items()}


def _write(citers: dict[str, dict[str, list[str]]], out: Path) -> int:
    rows: dict[str, list[object]] = {name: [] for name in SCHEMA.names}
    written = 0
    with pq.ParquetWriter(out, SCHEMA, compression="zstd") as writer:
        for done, (paper_id, lists) in enumerate(citers.items(), 1):
            for place, row in enumerate(sorted(row for own in lists.values() for row in own)):
                date, *ids = row.split("\t")
                for name, value in zip(
                    rows, (paper_id, date, ids or [f"unnamed:{paper_id}:{place}"]), strict=True
                ):
                    rows[name].append(value)
            if len(rows["date"]) >= 2**17 or done == len(citers):
                writer.write_table(pa.table(rows, SCHEMA))
                written += len(rows["date"])
                rows = {name: [] for name in rows}
    return written
