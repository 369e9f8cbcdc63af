"""Settings of the facet study."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, Literal, get_args

from pydantic import Field, NonNegativeInt, PlainSerializer, PositiveFloat, PositiveInt, WrapValidator

from citelens.config.base import Choices, ExistingPath, Grid, Overrides, Seed, Settings

DOWNLOAD = Path("download")  # in place of a label set's path, which is absolute


def _download_or_path(given: Any, as_path: Callable[[Any], Path | None]) -> Path | None:
    return DOWNLOAD if given == str(DOWNLOAD) else as_path(given)


def _spelled(path: Path | None) -> str | None:
    return str(path) if path else None


Protocol = Literal["sampled", "later"]
# A task is one state of knowledge with the queries that it must answer. Each protocol's test queries are in
# the task of the same name, and its development queries are in this one:
DEV_TASK = {"sampled": "sampled", "later": "later_dev"}
LabelSet = Annotated[ExistingPath | None, WrapValidator(_download_or_path), PlainSerializer(_spelled)]
OneOrTwo = Annotated[int, Field(ge=1, le=2)]


class Queries(Settings):
    test: PositiveInt = 1000
    dev: PositiveInt = 1000
    minimum: PositiveInt = 20
    later_months: PositiveInt = 6


class Labels(Settings):
    """The published label sets, each a file, a folder of files, or to be downloaded."""

    nlm: LabelSet = None
    teufel: LabelSet = None
    clscisumm: LabelSet = None
    scicite: LabelSet = None

    def context_sets(self) -> list[str]:
        """The names of the configured sets of citation contexts."""
        return [name for name, path in self if path and name != "nlm"]


class WordVectors(Settings):
    dimension: PositiveInt = 300
    model: Literal["skipgram", "cbow"] = "skipgram"
    epochs: PositiveInt = 5
    window: PositiveInt = 5
    negatives: PositiveInt = 5
    min_count: PositiveInt = 5
    buckets: NonNegativeInt = 2_000_000
    max_words: PositiveInt | None = None


class Classifier(Settings):
    dimension: PositiveInt = 100
    ngrams: PositiveInt = 3
    window: PositiveInt = 5
    negatives: PositiveInt = 5
    epochs: PositiveInt = 5
    rate: PositiveFloat = 0.1
    buckets: PositiveInt = 2_000_000
    folds: int = Field(default=5, ge=2)
    pretrained: bool = True
    max_examples: PositiveInt | None = None
    max_words: PositiveInt | None = None


class Averaging(Settings):
    """How word vectors become a text's vector. The published method takes the plain mean."""

    weighting: Literal["count", "tfidf"] = "count"
    whiten: bool = False


class LineGrid(Settings):
    """Each list is an axis of the grid that is searched on the development queries."""

    negatives: PositiveInt = 5
    order: Grid[OneOrTwo] = Field(default=[1, 2])
    hops: Grid[OneOrTwo] = Field(default=[1, 2])
    rate: Grid[PositiveFloat] = Field(default=[0.025])
    samples: Grid[PositiveFloat] = Field(default=[15.0, 60.0])  # per link


class Line(LineGrid):
    dimension: PositiveInt = 300


class FacetLine(LineGrid):
    start_norm: Grid[PositiveFloat] = Field(default=[1.0, 3.0])


class Facets(Settings):
    rankers: Choices[str] | None = None  # None is every registered ranker.
    overrides: Overrides = Field(default={})
    protocols: Grid[Protocol] = Field(default=list(get_args(Protocol)))
    seed: Seed = 0
    queries: Queries = Queries()
    labels: Labels = Labels()
    wikipedia_words: NonNegativeInt = 0
    word_vectors: WordVectors = WordVectors()
    section_classifier: Classifier = Classifier()
    context_classifier: Classifier = Classifier()
    averaging: Averaging = Averaging()
    line: Line = Line()
    facet_line: FacetLine = FacetLine()
