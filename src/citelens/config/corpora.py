"""Where a corpus's papers and citations come from."""

from typing import Annotated, Any, Literal, Self, get_args

from pydantic import BeforeValidator, Field, model_validator

from citelens.config.base import Choices, ExistingPath, Grid, Month, Seed, Settings
from citelens.config.crawl import CitationService
from citelens.text.months import format_month, this_month

Study = Literal["forecast", "eccp"]
REPOSITORIES = ("arxiv", "biorxiv", "acl")


class Synthetic(Settings):
    papers: int = Field(default=1200, ge=100)
    months: int = Field(default=48, ge=30)
    seed: Seed = 0


class Period(Settings):
    """Both ends are included, and count by the date of version 1."""

    since: Month
    until: Month = Field(default_factory=lambda: format_month(this_month() - 1))

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.since > self.until:
            raise ValueError(f"since ({self.since}) is after until ({self.until})")
        return self


class Arxiv(Period):
    categories: Grid[Annotated[str, Field(pattern=r"^[a-z-]+(\.[A-Za-z-]+)?$")]]
    text: Literal["v1", "html", "pdf", "ar5iv"] = "v1"


def _as_biorxiv_spells(category: Any) -> Any:
    return " ".join(category.lower().replace("_", " ").split()) if isinstance(category, str) else category


class Biorxiv(Period):
    categories: Choices[Annotated[str, BeforeValidator(_as_biorxiv_spells)]] = Field(default=[])
    text: Literal["jats", "html"] = "jats"
    meca: ExistingPath | None = None


class Acl(Settings):
    since: int = Field(default=1950, ge=1950)
    until: int = Field(default_factory=lambda: this_month() // 12, ge=1950, le=9000)
    venues: Choices[str] = Field(default=[])
    commit: str = Field(default="master", pattern=r"^\w[\w.-]*$")


class Source(Settings):
    folder: ExistingPath | None = None
    synthetic: Synthetic | None = None
    arxiv: Arxiv | None = None
    biorxiv: Biorxiv | None = None
    acl: Acl | None = None
    citation_service: CitationService | Literal["auto", "none"] = "auto"
    studies: Choices[Study] = Field(default=list(get_args(Study)))
    dev_month: Month | None = None
    citations_until: Month | None = None

    @model_validator(mode="after")
    def _one_origin(self) -> Self:
        if sum(getattr(self, name) is not None for name in ("folder", "synthetic", *REPOSITORIES)) != 1:
            raise ValueError("give one of 'folder', 'arxiv', 'biorxiv', 'acl' and 'synthetic'")
        if self.folder and not self.folder.is_dir():
            raise ValueError(f"folder: {self.folder} is a file; name the folder that holds it")
        return self

    @property
    def repository(self) -> Arxiv | Biorxiv | Acl | None:
        return self.arxiv or self.biorxiv or self.acl

    @property
    def service(self) -> CitationService | None:
        if self.citation_service == "auto":
            return "semantic_scholar" if self.repository else None
        return None if self.citation_service == "none" else self.citation_service
