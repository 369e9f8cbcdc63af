"""Say by which route a field is fetched, and estimate the requests, time and disk space of each step.

The estimates count the services' pauses and a guess at their replies' times. They are good to a factor of
about three.
"""

import math
import os
from typing import NamedTuple

from citelens.config.crawl import SERVICES, Crawl
from citelens.config.fields import Followed
from citelens.sources.citations.openalex import BATCH_SIZE
from citelens.sources.citations.semantic_scholar import MAX_BATCH_CITATIONS, MAX_BATCH_IDS
from citelens.sources.fields.cited_works import MAX_WORKS
from citelens.sources.fields.openalex import field_filters
from citelens.sources.fields.texts import REFERENCE_SECONDS

EXAMPLE_PAPERS = 10_000  # The size of a field is unknown until its service is asked.
ARXIV_PAGE_RECORDS = 1300
REFERENCES_PER_PAPER = 40
REPLY_SECONDS = {
    "arxiv_oai": 1,
    "semantic_scholar": 2,
    "openalex": 1,
    "arxiv": 4,
    "arxiv_bucket": 1,
    "biorxiv": 2,
}
PDF_MB = 1.7
PDF_CPU_SECONDS = 0.2
# These are for one paper, without and with its full text.
INDEX_CPU_SECONDS = {False: 0.06, True: 0.1}
INDEX_MB = {False: 0.06, True: 0.2}


class _Step(NamedTuple):
    title: str
    requests: int
    seconds: float
    megabytes: float


def route_lines(field: Followed) -> list[str]:
    """Return sentences on where the field's papers and citations come from, and on what a key would add."""
    service = SERVICES[field.service]
    lines = [f"Following {field.field} from {field.since} on, with citations from {service.title}."]
    if field.catalogue == "biorxiv" and field.query != "all":
        lines.append(
            f"OpenAlex lacks bioRxiv's categories. It is asked for: {'; '.join(field_filters(field))}"
        )
    if field.catalogue == "openalex" and field.full_text:
        lines.append("Only the papers that are also on arXiv get a full text.")
    if field.catalogue == "arxiv" and field.service == "openalex":
        lines.append(
            "With a free key of Semantic Scholar in S2_API_KEY, `follow` would get about three times as many "
            "citations, and the references that OpenAlex lacks for many of arXiv's papers."
        )
    if os.environ.get(service.key_variable or "", "").strip():
        return lines
    if field.service == "semantic_scholar":
        return [*lines, "S2_API_KEY is not set, and without it Semantic Scholar answers few requests."]
    is_search = field.catalogue != "arxiv" and any(".search:" in part for part in field_filters(field))
    allowance = "10,000 papers of a search for words" if is_search else "100,000 papers"
    return [
        *lines,
        f"OpenAlex gives about {allowance} a day. A free key in OPENALEX_API_KEY gives ten times that.",
    ]


def plan_lines(field: Followed, settings: Crawl, n_papers: int | None) -> list[str]:
    """Return a table of the steps for a field of `n_papers`, or of a typical size if that is unknown."""
    steps = _steps(field, settings, n_papers or EXAMPLE_PAPERS)
    _, requests, seconds, megabytes = zip(*steps, strict=True)
    total = _Step("In all", sum(requests), sum(seconds), sum(megabytes))
    scope = (
        f"the {n_papers:,} papers that were listed, from nothing"
        if n_papers
        else f"{EXAMPLE_PAPERS:,} papers"
    )
    width = max(len(step.title) for step in steps)
    return [
        f"Nothing was asked or written. A rough estimate for {scope}, on 2 cores:",
        f"  {'Step':{width}}  Requests  Minutes  Disk MB",
        *(
            f"  {title:{width}}  {requests:8,}  {math.ceil(seconds / 60):7,}  {math.ceil(megabytes):7,}"
            for title, requests, seconds, megabytes in (*steps, total)
        ),
    ]


def _steps(field: Followed, settings: Crawl, n_papers: int) -> list[_Step]:
    def step(title: str, name: str, requests: float, megabytes: float) -> _Step:
        service = settings.service(name)
        seconds = math.ceil(requests) * (service.interval + REPLY_SECONDS[name]) / service.connections
        return _Step(title, math.ceil(requests), seconds, megabytes)

    def pdfs(title: str, service: str, count: int) -> _Step:
        download = step(title, service, count, count * PDF_MB * (field.full_text and field.keep_texts))
        return download._replace(seconds=download.seconds + count * PDF_CPU_SECONDS / 2)

    if field.catalogue != "arxiv":
        steps = [
            step(
                "List papers and cited works at OpenAlex",
                "openalex",
                (n_papers + MAX_WORKS) / BATCH_SIZE,
                n_papers * 0.002,
            )
        ]
    else:
        steps = [
            step("List the papers at arXiv", "arxiv_oai", 1 + n_papers / ARXIV_PAGE_RECORDS, n_papers * 0.001)
        ]
        requests = n_papers / BATCH_SIZE
        if field.service == "semantic_scholar":
            requests = n_papers / MAX_BATCH_IDS + n_papers * REFERENCES_PER_PAPER / MAX_BATCH_CITATIONS
        steps.append(step("Fetch citation totals and references", field.service, requests, n_papers * 0.003))
    if field.full_text and field.catalogue != "openalex":
        steps.append(
            pdfs(
                "Fetch and read all PDFs",
                "arxiv_bucket" if field.catalogue == "arxiv" else "biorxiv",
                n_papers,
            )
        )
    elif field.catalogue == "arxiv":
        newest = pdfs("Read the newest papers' PDFs, at most", "arxiv", min(field.reference_pdfs, n_papers))
        steps.append(newest._replace(seconds=min(newest.seconds, REFERENCE_SECONDS)))
    seconds, megabytes = INDEX_CPU_SECONDS[field.full_text] / 2, INDEX_MB[field.full_text]
    return [*steps, _Step("Encode, index and forecast", 0, n_papers * seconds, n_papers * megabytes)]
