"""Define and validate the whole config: the corpora, the two studies, and where the results go.

The study `forecast` predicts papers' citations. The study `eccp` (enumerated co-citation prediction) ranks
similar papers, and is set up in the section `facets`. config/README.md lists every key for users.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import AfterValidator, Field, PositiveInt, ValidationError, model_validator

from citelens.config.base import Choices, Settings
from citelens.config.corpora import Source, Study
from citelens.config.crawl import Crawl
from citelens.config.embedding import Embedding
from citelens.config.facets import Facets
from citelens.config.forecast import Forecast
from citelens.config.parsing import PdfLibrary
from citelens.errors import ConfigError, format_validation_error

CORPUS_NAME = r"\w[\w.-]*"  # A corpus's name must match this pattern.
# Each corpus gets a folder of its name in the results, where these names are taken.
RESERVED_NAMES = ("report", "checkpoints", "logs", "benchmarks", "downloads", "texts")
# These keys say only how the work is done, so the report leaves them out. The form is Pydantic's `exclude`.
UNREPORTED: Any = {
    "threads": True,
    "replace_corpus": True,
    "recompute": True,
    "crawl": True,
    "forecast": {"hardware": {"save_seconds", "token_budget"}},
}


def _unreserved(name: str) -> str:
    """Return a corpus's name, unless the results already use it for another folder."""
    if name in RESERVED_NAMES:
        raise ValueError(f"the results use the name '{name}' themselves; call the corpus something else")
    return name


def _module_or_file(plugin: str) -> str:
    """Return a plug-in's module name as it is, or the absolute path of its .py file."""
    if not plugin.endswith(".py"):
        return plugin
    if not (file := Path(plugin).expanduser().resolve()).is_file():
        raise ValueError(f"{file} does not exist")
    return str(file)


_CorpusName = Annotated[str, Field(pattern=f"^{CORPUS_NAME}$"), AfterValidator(_unreserved)]


class Config(Settings):
    """The settings of one run of the workflow."""

    results: Path = Path("results")  # Everything is written in this folder.
    replace_corpus: bool = False  # If true, a source may replace the results of another of the same name.
    # These modules or .py files add forecasters and rankers.
    plugins: Choices[Annotated[str, AfterValidator(_module_or_file)]] = Field(default=[])
    recompute: Choices[str] = Field(default=[])  # The jobs of these stages or rules bypass the cache.
    threads: PositiveInt = 8  # A job gets at most this many. With 1, results repeat exactly.
    pdf_library: PdfLibrary = "pdfium"  # "pdfminer" is far slower.
    corpora: dict[_CorpusName, Source] = Field(min_length=1)
    crawl: Crawl = Crawl()
    embedding: Embedding = Embedding()
    forecast: Forecast = Forecast()
    facets: Facets = Facets()

    def corpora_of(self, study: Study) -> list[str]:
        """Return the names of the corpora that a study runs on, which is none if it has no methods."""
        methods = self.forecast.methods if study == "forecast" else self.facets.rankers
        if methods == []:  # None would mean all methods.
            return []
        return [name for name, source in self.corpora.items() if study in source.studies]

    @model_validator(mode="after")
    def _results_apart_from_papers(self) -> Self:
        for name, source in self.corpora.items():
            for folder in (self.results.resolve(), (self.results / name).resolve()):
                if folder in source.paths:
                    raise ValueError(
                        f"results: they would lie among the papers in {folder}; choose another --out"
                    )
        return self


def validate(given: Mapping[str, Any]) -> Config:
    """Return the validated config, or raise a `ConfigError` that names the wrong keys."""
    try:
        return Config.model_validate(dict(given))
    except ValidationError as error:
        raise ConfigError(format_validation_error(error)) from None
