"""Send one small request to each outside service, and check that the reply has the shape that is relied on.

Where the crawlers have a function that parses such a reply, it is the one that is used here. Of a large file,
only the first bytes are read.
"""

import json
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

from lxml import etree

from citelens.config.crawl import Crawl
from citelens.doctor.findings import Finding
from citelens.errors import CitelensError
from citelens.sources.citations import openalex
from citelens.sources.repositories import arxiv, biorxiv
from citelens.sources.repositories.arxiv_listing import read_record
from citelens.sources.repositories.texts import SIGNATURES
from citelens.sources.web.client import CHUNK_BYTES, Client, Reply, read_body
from citelens.sources.web.errors import FailedError, UnavailableError
from citelens.text.months import format_month, this_month

TIMEOUT_SECONDS = 20
_GZIP = b"\x1f\x8b"


class KnownPapers(NamedTuple):
    """Long-standing papers that the services are asked about."""

    arxiv: str = "1706.03762"
    doi: str = "10.1038/nature14539"
    acl: str = "N19-1423"
    biorxiv_doi: str = "10.1101/002832"
    biorxiv_days: str = "2020-01-02/2020-01-02"


class Probe(NamedTuple):
    """One request, with a function that returns something true if the reply has the expected shape."""

    path: str
    has_shape: Callable[[Reply], Any]
    params: dict[str, Any] | None = None
    json: Any = None


def probes(known: KnownPapers) -> dict[str, Probe]:
    """Return the request for each service, by the service's name in the config."""
    first_version = f"{known.arxiv}v1"
    oai_record = {
        "verb": "GetRecord",
        "identifier": f"oai:arXiv.org:{known.arxiv}",
        "metadataPrefix": "arXivRaw",
    }
    return {
        "arxiv_oai": Probe("", _has_oai_record, oai_record),
        "arxiv_api": Probe("", partial(arxiv.read_entries, [first_version]), {"id_list": first_version}),
        "arxiv": Probe(f"/pdf/{first_version}", partial(_is_paper, "pdf")),
        "arxiv_bucket": Probe(arxiv.bucket_route(known.arxiv).path, partial(_is_paper, "pdf")),
        "ar5iv": Probe(f"/html/{known.arxiv}", partial(_is_paper, "html")),
        "biorxiv_api": Probe(f"/details/biorxiv/{known.biorxiv_days}/0/json", _has_biorxiv_rows),
        "biorxiv": Probe(f"/content/{known.biorxiv_doi}v1.full", partial(_is_paper, "html")),
        "anthology": Probe(f"/{known.acl}.pdf", partial(_is_paper, "pdf")),
        "github": Probe("/acl-org/acl-anthology/tar.gz/master", partial(_begins_with, _GZIP)),
        "semantic_scholar": Probe(
            "/paper/batch",
            _has_citation_count,
            {"fields": "citationCount"},
            {"ids": [f"ARXIV:{known.arxiv}"]},
        ),
        "openalex": Probe(f"/works/doi:{known.doi}", openalex.read_work, openalex.WORK_PARAMS),
        "wikipedia": Probe(
            f"/{format_month(this_month() - 1)}-01/xml/bzip2/SHA256SUMS", partial(_contains, b".xml.bz2")
        ),
        "nlm": Probe("", partial(_contains, b"|METHODS")),
        "scicite": Probe("", partial(_begins_with, _GZIP)),
    }


def check_services(settings: Crawl, known: KnownPapers) -> Iterator[Finding]:
    """Ask each service once, without retries, and yield what came of it."""
    once = settings.model_copy(update={"attempts": 1, "timeout": min(settings.timeout, TIMEOUT_SECONDS)})
    for name, probe in probes(known).items():
        client = Client(name, once)
        where = f"{client.service.url}{probe.path}"
        try:
            if not client.request(probe.path, probe.has_shape, probe.params, probe.json):
                raise FailedError("the reply has another shape than expected")
        except (FailedError, UnavailableError, CitelensError) as error:
            yield Finding(name, "problem", f"{where}: {error}")
        else:
            yield Finding(name, "ok", f"{client.service.title} answers as expected.")


def _first_bytes(reply: Reply) -> bytes:
    return next(reply.iter_content(CHUNK_BYTES), b"")


def _begins_with(start: bytes, reply: Reply) -> bool:
    return _first_bytes(reply).startswith(start)


def _contains(text: bytes, reply: Reply) -> bool:
    return text in read_body(reply)


def _is_paper(file_format: str, reply: Reply) -> bool:
    content = _first_bytes(reply) if file_format == "pdf" else read_body(reply)
    return bool(SIGNATURES[file_format].search(content))


def _has_oai_record(reply: Reply) -> bool:
    root = etree.fromstring(read_body(reply), etree.XMLParser(resolve_entities=False))
    return all((read_record(root.find(".//{*}arXivRaw")).fields or {"": ""}).values())


def _has_biorxiv_rows(reply: Reply) -> bool:
    (first, *_), _ = biorxiv.read_page(reply)
    return all(first[name] for name in ("doi", "title", "date", "version", "category", "jatsxml"))


def _has_citation_count(reply: Reply) -> bool:
    (paper,) = json.loads(read_body(reply))
    return bool(paper["paperId"]) and isinstance(paper["citationCount"], int)
