"""Check in a few seconds that a field exists, and that its services answer and accept their keys."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from functools import partial

from lxml import etree

from citelens.config.crawl import Crawl
from citelens.config.fields import Followed
from citelens.errors import CitelensError
from citelens.sources.fields.listing import Window
from citelens.sources.fields.openalex import dated_filter, field_filters
from citelens.sources.fields.semantic_scholar import read_works
from citelens.sources.repositories.arxiv_listing import listing_params
from citelens.sources.web.client import Client, Reply, read_body
from citelens.sources.web.errors import FailedError, ThrottledError, UnavailableError

# A person is waiting, so a check gives up sooner than a crawl.
MAX_ATTEMPTS = 5
MAX_BACKOFF_SECONDS = 0.25
MAX_TIMEOUT_SECONDS = 15
_KNOWN_PAPER = "1706.03762"


def check_field(field: Followed, settings: Crawl) -> int | None:
    """Raise if the field cannot be fetched. Return its number of papers, if its service tells that."""
    impatient = settings.model_copy(
        update={
            "attempts": min(settings.attempts, MAX_ATTEMPTS),
            "backoff": min(settings.backoff, MAX_BACKOFF_SECONDS),
            "timeout": min(settings.timeout, MAX_TIMEOUT_SECONDS),
        }
    )
    with _asking(field.service, impatient) as client:
        if field.catalogue != "arxiv":
            return _count_works(client, field)
        if field.service == "openalex":
            _count(client, f"doi:10.48550/arxiv.{_KNOWN_PAPER}")
        else:
            fields = {"fields": "citationCount,referenceCount,authors"}
            read = partial(read_works, [_KNOWN_PAPER])
            client.request("/paper/batch", read, fields, {"ids": [f"ARXIV:{_KNOWN_PAPER}"]}, None, [400])
    with _asking("arxiv_oai", impatient) as client:
        for category in field.query.split(","):
            params = {"verb": "ListRecords"} | listing_params(category, str(datetime.now(UTC).date()))
            if not client.request("", _is_known_set, params):
                raise CitelensError(
                    f"arXiv has no category '{category}'. They are listed at arxiv.org/category_taxonomy."
                )
    return None


@contextmanager
def _asking(service: str, settings: Crawl) -> Iterator[Client]:
    """Yield the service's client, and explain a failure. A service that only throttles is there, at least."""
    client = Client(service, settings)
    try:
        yield client
    except ThrottledError:
        pass
    except (FailedError, UnavailableError) as error:
        raise CitelensError(
            f"{client.service.title} does not answer as expected ({error}). Nothing was changed. Check the "
            "network and try again. `citelens doctor --online` tries every service."
        ) from None


def _count_works(client: Client, field: Followed) -> int:
    period = Window(f"{field.since}-01", None)
    counts = {part: _count(client, dated_filter(part, period)) for part in field_filters(field)}
    if empty := [part for part, count in counts.items() if not count]:
        raise CitelensError(
            f"OpenAlex has no work from {field.since} on that matches {empty[0]}. Check the spelling, use "
            "fewer words, or give more --years."
        )
    return sum(counts.values())


def _count(client: Client, works_filter: str) -> int:
    params = {"filter": works_filter, "select": "id", "per_page": 1}
    return client.request("/works", lambda reply: int(json.loads(read_body(reply))["meta"]["count"]), params)


def _is_known_set(reply: Reply) -> bool:
    root = etree.fromstring(read_body(reply), etree.XMLParser(resolve_entities=False))
    if etree.QName(root).localname != "OAI-PMH":
        raise FailedError("the reply is no OAI-PMH")
    return root.find("{*}error[@code='badArgument']") is None
