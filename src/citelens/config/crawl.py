"""Define the config's `crawl` section: the services that citelens downloads from, and how politely it asks.

These settings change how something is fetched and never what, so changing them reruns nothing.
"""

from pathlib import Path
from typing import Annotated, Literal, NamedTuple

from pydantic import AfterValidator, Field, NonNegativeFloat, PositiveFloat, PositiveInt

from citelens.config.base import Settings, Share

CONTACT_VARIABLE = "CITELENS_CONTACT"  # This environment variable stands in for `Crawl.contact`.
# `citelens run` saves each config that it composes in this folder of the results. Later commands read their
# download settings from there.
CONFIGS = Path(".snakemake/configs")


class Service(NamedTuple):
    """A web service that citelens downloads from."""

    title: str  # Messages call the service by this name.
    url: str
    interval: float  # This many seconds pass between a reply and the next request.
    key_variable: str | None = None  # This environment variable holds the API key.
    # These are the HTTP header's name, and the text that precedes the key in its value.
    key_header: tuple[str, str] = ("", "")
    connections: int = 1  # So many requests may be under way at once.


SERVICES = {
    "arxiv_oai": Service("arXiv's OAI-PMH", "https://oaipmh.arxiv.org/oai", 3),
    "arxiv_api": Service("arXiv's query API", "https://export.arxiv.org/api/query", 3),
    "arxiv": Service("arXiv", "https://export.arxiv.org", 1),
    "arxiv_bucket": Service(
        "arXiv's public bucket", "https://storage.googleapis.com/arxiv-dataset/arxiv", 0, connections=8
    ),
    "ar5iv": Service("ar5iv", "https://ar5iv.labs.arxiv.org", 3),
    "biorxiv_api": Service("bioRxiv's API", "https://api.biorxiv.org", 1),
    "biorxiv": Service("bioRxiv", "https://www.biorxiv.org", 7),
    "anthology": Service("The ACL Anthology", "https://aclanthology.org", 1),
    "github": Service("GitHub", "https://codeload.github.com", 1),
    "semantic_scholar": Service(
        "Semantic Scholar", "https://api.semanticscholar.org/graph/v1", 1.5, "S2_API_KEY", ("x-api-key", "")
    ),
    "openalex": Service(
        "OpenAlex", "https://api.openalex.org", 0.1, "OPENALEX_API_KEY", ("Authorization", "Bearer ")
    ),
    "wikipedia": Service(
        "Wikimedia", "https://dumps.wikimedia.org/other/mediawiki_content_current/enwiki", 1
    ),
    "nlm": Service(
        "The archive of the NLM list",
        "https://wayback.archive-it.org/7867/20241213200411/https://lhncbc.nlm.nih.gov/ii/areas/"
        "structured-abstracts/downloads/Structured-Abstracts-Labels-102615.txt",
        1,
    ),
    "teufel": Service(
        "The host of Teufel's corpus", "https://www.cl.cam.ac.uk/~sht25/CFC_distribution.tar.gz", 1
    ),
    "scicite": Service(
        "The host of SciCite", "https://s3-us-west-2.amazonaws.com/ai2-s2-research/scicite/scicite.tar.gz", 1
    ),
}
CitationService = Literal["semantic_scholar", "openalex"]


def _known_service(name: str) -> str:
    if name not in SERVICES:
        raise ValueError(f"no service is called '{name}'; choose from {', '.join(SERVICES)}")
    return name


def _base_url(url: str) -> str:
    """Return a valid base URL without its final slash."""
    scheme, _, rest = url.partition("://")
    if scheme not in ("http", "https") or not rest or "?" in rest or "@" in rest.split("/")[0]:
        raise ValueError("give http(s)://host/path, with no query or password; keys go in the environment")
    return url.rstrip("/")


ServiceName = Annotated[str, AfterValidator(_known_service)]


class Crawl(Settings):
    """The settings that all downloads share."""

    # The user's email address or web page is sent with the requests. A crawl requires one.
    contact: str | None = None
    # Downloads are stored in this folder, which several runs can share. The default is `downloads` in the
    # results.
    cache: Annotated[Path, AfterValidator(lambda path: path.expanduser().resolve())] | None = None
    # These replace the services' base URLs.
    urls: dict[ServiceName, Annotated[str, AfterValidator(_base_url)]] = Field(default={})
    # These replace the services' pauses between requests, in seconds.
    intervals: dict[ServiceName, NonNegativeFloat] = Field(default={})
    timeout: PositiveFloat = 60  # A request fails after this many seconds of silence.
    attempts: PositiveInt = 8  # A failing request is tried this many times.
    # The pause after a failed attempt starts at this many seconds, and doubles.
    backoff: NonNegativeFloat = 2
    max_wait: NonNegativeFloat = 3600  # A `Retry-After` of more seconds than this stops the crawl.
    block_hold: NonNegativeFloat = 600  # A host that blocked us is left alone for this many seconds.
    # The crawl stops if more than this share of the listed papers fail on every attempt.
    max_failed: Share = 0.01
    # It also stops if more than this share are unavailable, as with a 404.
    max_unavailable: float = Field(default=0.5, ge=0, le=1)
    recheck_days: NonNegativeFloat = 30  # An unavailable paper is asked for again after this many days.

    def service(self, name: str) -> Service:
        """Return a service of `SERVICES`, with the URL and the interval that the user set, if any."""
        known = SERVICES[name]
        return known._replace(
            url=self.urls.get(name, known.url), interval=self.intervals.get(name, known.interval)
        )
