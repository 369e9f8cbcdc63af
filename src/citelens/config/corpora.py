"""Define the config's `corpora` section, which says where each corpus's papers and citations come from.

A corpus is a user's folders and files, a crawl of a repository (arXiv, bioRxiv or the ACL Anthology), a
followed field, or the synthetic demo. Two studies can run on it: `forecast` predicts each paper's citations
in its first year, and `eccp` (enumerated co-citation prediction) predicts which papers a sentence cites side
by side.
"""

from pathlib import Path
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import BeforeValidator, Field, model_validator

from citelens.config.base import Choices, ExistingPath, Grid, Month, Seed, Settings
from citelens.config.crawl import CitationService
from citelens.config.fields import ARXIV_CATEGORY, Followed
from citelens.text.months import format_month, this_month

Study = Literal["forecast", "eccp"]
REPOSITORIES = ("arxiv", "biorxiv", "acl")  # These are the fields of `Source` that describe a crawl.


class Synthetic(Settings):
    """The size of the generated demo corpus."""

    papers: int = Field(default=1200, ge=100)
    months: int = Field(default=48, ge=30)  # The papers are spread over this many months.
    seed: Seed = 0


class Period(Settings):
    """The months whose papers are crawled, by the date of each paper's first version.

    Both ends are included.
    """

    since: Month
    until: Month = Field(default_factory=lambda: format_month(this_month() - 1))  # The default is last month.

    @model_validator(mode="after")
    def _require_since_before_until(self) -> Self:
        if self.since > self.until:
            raise ValueError(f"since ({self.since}) is after until ({self.until})")
        return self


class Arxiv(Period):
    """A crawl of some of arXiv's categories."""

    categories: Grid[Annotated[str, Field(pattern=f"^{ARXIV_CATEGORY}$")]]
    # "v1" takes version 1 as HTML, or else as PDF, and "html" and "pdf" take only that format. "bucket" takes
    # the PDF from arXiv's public bucket if it is there. "ar5iv" takes that site's HTML, of any version.
    text: Literal["v1", "html", "pdf", "bucket", "ar5iv"] = "v1"


def _normalize_biorxiv_category(category: Any) -> Any:
    """Return a category as bioRxiv writes it, so "Plant_Biology" becomes "plant biology"."""
    if not isinstance(category, str):
        return category  # Pydantic reports the wrong type.
    return " ".join(category.lower().replace("_", " ").split())


class Biorxiv(Period):
    """A crawl of the first versions of bioRxiv's preprints."""

    # An empty list means all categories.
    categories: Choices[Annotated[str, BeforeValidator(_normalize_biorxiv_category)]] = Field(default=[])
    text: Literal["jats", "html"] = "jats"  # The full text is fetched as JATS XML or as a web page.
    # With a folder of bioRxiv's official MECA archives, the texts are read from there.
    meca: ExistingPath | None = None


class Acl(Settings):
    """A crawl of the ACL Anthology's PDFs."""

    since: int = Field(default=1950, ge=1950)  # This is the first year.
    # This is the last year. The default is the current one.
    until: int = Field(default_factory=lambda: this_month() // 12, ge=1950, le=9000)
    venues: Choices[str] = Field(default=[])  # An empty list means all venues.
    # The Anthology's metadata is read at this git commit or branch. Pin it to repeat a crawl exactly.
    commit: str = Field(default="master", pattern=r"^\w[\w.-]*$")


class Source(Settings):
    """One corpus: where its papers and citations come from, and which studies run on it.

    Exactly one of `folder`, `sources`, `follow`, `synthetic`, `arxiv`, `biorxiv` and `acl` must be set.
    """

    folder: ExistingPath | None = None
    sources: Grid[ExistingPath] | None = None  # These are any folders, papers and library exports.
    follow: Followed | None = None
    synthetic: Synthetic | None = None
    arxiv: Arxiv | None = None
    biorxiv: Biorxiv | None = None
    acl: Acl | None = None
    # This service is asked who cites each paper. "auto" means Semantic Scholar for a crawl, and otherwise
    # none.
    citation_service: CitationService | Literal["auto", "none"] = "auto"
    studies: Choices[Study] = Field(default=list(get_args(Study)))  # Both run by default.
    # Forecasts are tested month by month, and the first of those months chooses the hyperparameters. If that
    # month is fixed here, a new month of papers adds a test month and leaves the others as they are.
    dev_month: Month | None = None
    # This is the last month whose citations are complete. By default it is inferred from their dates.
    citations_until: Month | None = None

    @model_validator(mode="after")
    def _require_one_origin(self) -> Self:
        origins = ("folder", "sources", "follow", "synthetic", *REPOSITORIES)
        if sum(getattr(self, name) is not None for name in origins) != 1:
            raise ValueError(
                "give one of 'folder', 'sources', 'arxiv', 'biorxiv', 'acl', 'follow' and 'synthetic'"
            )
        if self.folder and not self.folder.is_dir():
            raise ValueError(
                f"folder: {self.folder} is a file; name the folder that holds it, or use 'sources'"
            )
        return self

    @property
    def paths(self) -> list[Path]:
        """Return the user's folders and files, of which a crawl, a field and the demo have none."""
        return [self.folder] if self.folder else self.sources or []

    @property
    def repository(self) -> Arxiv | Biorxiv | Acl | None:
        """Return the settings of the repository to crawl, or None for a folder or the demo."""
        return self.arxiv or self.biorxiv or self.acl

    @property
    def service(self) -> CitationService | None:
        """Return the citation service to ask, with "auto" resolved, or None if none is asked."""
        if self.citation_service == "auto":
            return "semantic_scholar" if self.repository else None
        return None if self.citation_service == "none" else self.citation_service
