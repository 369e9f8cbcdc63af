"""The whole config: corpora, the two studies, and where results go."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import AfterValidator, Field, PositiveInt, ValidationError, model_validator

from citelens.config.base import Choices, Settings
from citelens.config.corpora import Source, Study
from citelens.config.crawl import Crawl
from citelens.config.facets import Facets
from citelens.config.forecast import Forecast
from citelens.config.parsing import PdfLibrary
from citelens.errors import ConfigError, format_validation_error

CORPUS_NAME = r"\w[\w.-]*"
# Folders that stand beside the corpora in the results.
RESERVED_NAMES = ("report", "checkpoints", "logs", "benchmarks", "downloads", "texts")
# How the work is done, which is no part of the report.
UNREPORTED: Any = {
    "threads": True,
    "replace_corpus": True,
    "recompute": True,
    "crawl": True,
    "forecast": {"hardware": {"save_seconds", "token_budget"}},
}


def _unreserved(name: str) -> str:
    if name in RESERVED_NAMES:
        raise ValueError(f"the results use the name '{name}' themselves; call the corpus something else")
    return name


def _module_or_file(plugin: str) -> str:
    if not plugin.endswith(".py"):
        return plugin
    if not (file := Path(plugin).expanduser().resolve()).is_file():
        raise ValueError(f"{file} does not exist")
    return str(file)


class Config(Settings):
    results: Path = Path("results")
    replace_corpus: bool = False  # whether a source may replace the results of another of the same name
    plugins: Choices[Annotated[str, AfterValidator(_module_or_file)]] = Field(default=[])
    recompute: Choices[str] = Field(default=[])  # stages or rules whose jobs bypass the cache
    threads: PositiveInt = 8
    pdf_library: PdfLibrary = "pdfium"
    corpora: dict[Annotated[str, Field(pattern=f"^{CORPUS_NAME}$"), AfterValidator(_unreserved)], Source] = (
        Field(min_length=1)
    )
    crawl: Crawl = Crawl()
    forecast: Forecast = Forecast()
    facets: Facets = Facets()

    def corpora_of(self, study: Study) -> list[str]:
        methods = self.forecast.methods if study == "forecast" else self.facets.rankers
        return [name for name, source in self.corpora.items() if methods != [] and study in source.studies]

    @model_validator(mode="after")
    def _results_apart_from_papers(self) -> Self:
        for name, source in self.corpora.items():
            if source.folder in (self.results.resolve(), (self.results / name).resolve()):
                raise ValueError(
                    f"results: they would lie among the papers in {source.folder}; choose another --out"
                )
        return self


def validate(given: Mapping[str, Any]) -> Config:
    try:
        return Config.model_validate(dict(given))
    except ValidationError as error:
        raise ConfigError(format_validation_error(error)) from None
