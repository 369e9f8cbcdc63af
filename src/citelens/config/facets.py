"""Define the config's `facets` section, which sets up the study of similar papers.

The study compares rankers on co-citation queries. A query is a sentence that cites several papers side by
side. Given the sentence and the first paper, a ranker orders the corpus to find the others. Some rankers
compare papers in one facet at a time: their objective, their method or their result.

There are two protocols. Under `sampled`, the queries are random sentences, and rankers know everything but
their answers. Under `later`, the queries come from the last months, and rankers know only what came before.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, Literal, get_args

from pydantic import Field, NonNegativeInt, PlainSerializer, PositiveFloat, PositiveInt, WrapValidator

from citelens.config.base import Choices, ExistingPath, Grid, Overrides, Seed, Settings

# This marks a label set to download. No real one equals it, since those paths are made absolute.
DOWNLOAD = Path("download")


def _download_or_path(given: Any, as_path: Callable[[Any], Path | None]) -> Path | None:
    """Return DOWNLOAD for the word "download", and validate anything else as an existing path."""
    return DOWNLOAD if given == str(DOWNLOAD) else as_path(given)


def _format_path(path: Path | None) -> str | None:
    return str(path) if path else None


Protocol = Literal["sampled", "later"]
# A task is the part of the corpus that a ranker may learn from, with the queries that it must answer. Each
# protocol's test queries are in the task of the same name, and its development queries are in this one:
DEV_TASK = {"sampled": "sampled", "later": "later_dev"}
LabelSet = Annotated[ExistingPath | None, WrapValidator(_download_or_path), PlainSerializer(_format_path)]
OneOrTwo = Annotated[int, Field(ge=1, le=2)]


class Queries(Settings):
    """How many queries are drawn for each protocol."""

    test: PositiveInt = 1000  # The reported scores come from this many queries.
    dev: PositiveInt = 1000  # This many others choose the hyperparameters.
    minimum: PositiveInt = 20  # A protocol with fewer queries than this is left out.
    later_months: PositiveInt = 6  # The test queries of `later` come from this many last months.


class Labels(Settings):
    """Published data sets that label headings or citing sentences, which are mapped to facets.

    Each is a file, a folder of files, the word "download", or None to go without it.
    """

    nlm: LabelSet = None  # The US National Library of Medicine lists the headings of structured abstracts.
    teufel: LabelSet = None  # This is the Citation Function Corpus of Teufel and colleagues.
    clscisumm: LabelSet = None  # This is CL-SciSumm, by Jaidka and colleagues.
    scicite: LabelSet = None  # This is SciCite, by Cohan and colleagues.

    def context_sets(self) -> list[str]:
        """Return the names of the configured sets that label citing sentences, and not headings."""
        return [name for name, path in self if path and name != "nlm"]


class WordVectors(Settings):
    """The hyperparameters of the unsupervised fastText word vectors."""

    dimension: PositiveInt = 300
    model: Literal["skipgram", "cbow"] = "skipgram"
    epochs: PositiveInt = 5
    window: PositiveInt = 5  # The context reaches this many words to each side.
    negatives: PositiveInt = 5  # This many negative samples are drawn for each positive one.
    min_count: PositiveInt = 5  # A word must occur this often to get a vector.
    buckets: NonNegativeInt = 2_000_000  # Subwords are hashed into this many buckets. With 0, none are used.
    # At most this many words of the corpus are trained on. None means all.
    max_words: PositiveInt | None = None


class Classifier(Settings):
    """The hyperparameters of a supervised fastText classifier that predicts a text's facet."""

    dimension: PositiveInt = 100
    ngrams: PositiveInt = 3  # The features are word n-grams up to this length.
    window: PositiveInt = 5  # This is fastText's `ws`.
    negatives: PositiveInt = 5  # This is fastText's `neg`.
    epochs: PositiveInt = 5
    rate: PositiveFloat = 0.1  # This is the learning rate.
    buckets: PositiveInt = 2_000_000  # The n-grams are hashed into this many buckets.
    folds: int = Field(default=5, ge=2)  # The accuracy is cross-validated with this many folds.
    pretrained: bool = True  # If true, training starts from the unsupervised word vectors.
    max_examples: PositiveInt | None = None  # At most this many examples are drawn. None means all.
    max_words: PositiveInt | None = None  # Each text is cut to this many words. None means no cut.


class Averaging(Settings):
    """How word vectors are averaged into a text's vector. The published method takes the plain mean."""

    # A word is weighted by its count in the text, or by TF-IDF.
    weighting: Literal["count", "tfidf"] = "count"
    whiten: bool = False  # If true, the papers' vectors are whitened by PCA.


class LineGrid(Settings):
    """The hyperparameters of LINE (Tang et al., 2015), which embeds the citation graph.

    Each list is an axis of the grid that is searched on the development queries.
    """

    negatives: PositiveInt = 5  # This many negative samples are drawn for each positive one.
    # With 1, linked papers come close. With 2, papers that share neighbours do.
    order: Grid[OneOrTwo] = Field(default=[1, 2])
    # With 2, half of the samples walk on to a neighbour's neighbour.
    hops: Grid[OneOrTwo] = Field(default=[1, 2])
    rate: Grid[PositiveFloat] = Field(default=[0.025])  # This is the initial learning rate.
    # Training draws this many positive samples per link.
    samples: Grid[PositiveFloat] = Field(default=[15.0, 60.0])


class Line(LineGrid):
    """The settings of the ranker `line`, which runs LINE on the whole graph from random vectors."""

    dimension: PositiveInt = 300


class FacetLine(LineGrid):
    """The settings of the ranker `facet_line`, which runs LINE on each facet's graph from text vectors."""

    # The initial vectors are scaled to this length.
    start_norm: Grid[PositiveFloat] = Field(default=[1.0, 3.0])


class Facets(Settings):
    """The whole `facets` section."""

    rankers: Choices[str] | None = None  # None means every registered ranker, and [] leaves the study out.
    # These change one ranker's settings, or run it under a second name.
    overrides: Overrides = Field(default={})
    protocols: Grid[Protocol] = Field(default=list(get_args(Protocol)))
    seed: Seed = 0
    queries: Queries = Queries()
    labels: Labels = Labels()
    # The word vectors also train on this many words of English Wikipedia.
    wikipedia_words: NonNegativeInt = 0
    word_vectors: WordVectors = WordVectors()
    section_classifier: Classifier = Classifier()  # It labels the sections whose headings name no facet.
    context_classifier: Classifier = Classifier()  # It labels citing sentences.
    averaging: Averaging = Averaging()
    line: Line = Line()
    facet_line: FacetLine = FacetLine()
