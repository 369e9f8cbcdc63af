"""Settings of all downloads: where the services are, and how patiently they are asked."""

from pathlib import Path
from typing import Annotated, Literal, NamedTuple

from pydantic import AfterValidator, Field, NonNegativeFloat, PositiveFloat, PositiveInt

from citelens.config.base import Settings, Share

CONTACT_VARIABLE = "CITELENS_CONTACT"


class Service(NamedTuple):
    title: str
    url: str
    interval: float  # seconds from one reply to the next request
    key_variable: str | None = None
    key_header: tuple[str, str] = ("", "")  # its name, and what precedes the key


SERVICES = {
    "arxiv_oai": Service("arXiv's OAI-PMH", "https://oaipmh.arxiv.org/oai", 3),
    "arxiv_api": Service("arXiv's query API", "https://export.arxiv.org/api/query", 3),
    "arxiv": Service("arXiv", "https://export.arxiv.org", 1),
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
    scheme, _, rest = url.partition("://")
    if scheme not in ("http", "https") or not rest or "?" in rest or "@" in rest.split("/")[0]:
        raise ValueError("give http(s)://host/path, with no query or password; keys go in the environment")
    return url.rstrip("/")


ServiceName = Annotated[str, AfterValidator(_known_service)]


class Crawl(Settings):
    contact: str | None = None
    cache: Annotated[Path, AfterValidator(lambda path: path.expanduser().resolve())] | None = None
    urls: dict[ServiceName, Annotated[str, AfterValidator(_base_url)]] = Field(default={})
    intervals: dict[ServiceName, NonNegativeFloat] = Field(default={})
    timeout: PositiveFloat = 60
    attempts: PositiveInt = 8
    backoff: NonNegativeFloat = 2
    max_wait: NonNegativeFloat = 3600
    block_hold: NonNegativeFloat = 600
    max_failed: Share = 0.01
    max_unavailable: float = Field(default=0.5, ge=0, le=1)
    recheck_days: NonNegativeFloat = 30

    def service(self, name: str) -> Service:
        known = SERVICES[name]
        return known._replace(
            url=self.urls.get(name, known.url), interval=self.intervals.get(name, known.interval)
        )


CONFIGS = Path(".snakemake/configs")  # in the results: each config that `citelens run` has composed
