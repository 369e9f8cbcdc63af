"""Settings of the forecasting study, and the table of its neural methods."""

from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import (
    AfterValidator,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    ValidationError,
    model_validator,
)

from citelens.config.base import Choices, Grid, Seed, Settings, Share
from citelens.config.grid import Hyperparameters, expand_grid
from citelens.errors import format_validation_error

Attention = Literal["auto", "jagged", "dense"]
Imputation = Literal["complement", "no_complement", "not_use", "use_full"]
Layout = Literal["abstract", "body", "sections"]
Pooling = Literal["mean", "transformer", "gru"]


def _name_or_folder(checkpoint: str) -> str:
    folder = Path(checkpoint).expanduser()
    return str(folder.resolve()) if folder.is_dir() else checkpoint


class TrainConfig(Settings):
    """How one neural method reads and learns."""

    checkpoint: Annotated[str, Field(min_length=1), AfterValidator(_name_or_folder)] = (
        "google-bert/bert-base-uncased"
    )
    chunk_tokens: int = Field(default=512, ge=16)
    overlap: NonNegativeInt = 50
    max_chunks: PositiveInt | None = 8
    max_sections: PositiveInt | None = None
    abstract_section: bool = False
    window: int = Field(default=512, ge=4, multiple_of=2)
    gru_width: PositiveInt = 512
    epochs: Grid[PositiveInt] = Field(default=[3, 4])
    rate: Grid[PositiveFloat] = Field(default=[2e-5, 3e-5, 5e-5])
    batch_size: PositiveInt = 32
    dropout: Share = 0.1
    loss: Literal["mse", "mae"] = "mse"
    weight_decay: NonNegativeFloat = 0.01
    warmup: Share = 0.1
    decay: bool = True
    warm_share: float = Field(default=0.08, gt=0)
    warm_rate: PositiveFloat = 0.5

    @model_validator(mode="after")
    def _chunks_advance(self) -> Self:
        if self.max_chunks != 1 and 2 * self.overlap > self.chunk_tokens:
            raise ValueError("overlap must be at most half of chunk_tokens")
        return self


class Method(NamedTuple):
    layout: Layout
    pooling: Pooling
    recipe: dict[str, Any]  # where the method departs from `forecast.neural`
    local_attention: bool = False

    @property
    def frozen(self) -> bool:
        return self.pooling == "gru"


_ONE_CHUNK = {"max_chunks": 1}
_LONGFORMER = _ONE_CHUNK | {"chunk_tokens": 4096}
_SCHUBERT = {
    "max_chunks": None,
    "epochs": [20, 30, 40],
    "rate": [1e-3],
    "batch_size": 12,
    "dropout": 0.3,
    "loss": "mae",
    "weight_decay": 0,
    "warmup": 0,
    "decay": False,
}
NEURAL_METHODS = {
    "bert_abstract": Method("abstract", "mean", _ONE_CHUNK),
    "bert_first": Method("body", "mean", _ONE_CHUNK),
    "schubert": Method("body", "gru", _SCHUBERT),
    "longformer": Method("body", "mean", _LONGFORMER, local_attention=True),
    "hier_first_mean": Method("sections", "mean", _ONE_CHUNK),
    "hier_first_transformer": Method("sections", "transformer", _ONE_CHUNK),
    "hier_split_mean": Method("sections", "mean", {}),
    "hier_split_transformer": Method("sections", "transformer", {}),
}


class Variant(NamedTuple):
    """What a method of the `fused` family leaves out, or adds."""

    text: bool = True
    authors: bool = True
    revised_links: bool = True
    encoder: str | None = None  # `fused.encoder` replaces it


VARIANTS = {
    "history": Variant(text=False),
    "fused": Variant(),
    "fused_no_authors": Variant(authors=False),
    "fused_v1": Variant(revised_links=False),
    "hier_history": Variant(text=False, encoder="hier_first_transformer"),
}
METHODS = [*NEURAL_METHODS, "tfidf", *VARIANTS]


def _known_method(name: str) -> str:
    if name not in METHODS:
        raise ValueError(f"no method is called '{name}'; choose from {', '.join(METHODS)}")
    return name


MethodName = Annotated[str, AfterValidator(_known_method)]


class Tfidf(Settings):
    ngrams: int = Field(default=1, ge=1, le=3)
    min_papers: PositiveInt = 3
    penalty: Grid[PositiveFloat] = Field(default=[1.0])


class Fused(Settings):
    encoder: MethodName | None = None
    penalty: PositiveFloat = 0.8
    feature_weight: NonNegativeFloat = 0.25
    reference_weight: NonNegativeFloat = 0.2
    half_life: PositiveFloat = 18  # months

    @model_validator(mode="after")
    def _encoder_is_neural(self) -> Self:
        tuned = [name for name, method in NEURAL_METHODS.items() if not method.frozen]
        if self.encoder and self.encoder not in tuned:
            raise ValueError(f"encoder: choose from {', '.join(tuned)}")
        return self


class Hardware(Settings):
    device: Literal["auto", "cpu", "cuda"] = "auto"
    precision: Literal["auto", "fp32", "bf16"] = "auto"
    attention: Attention = "auto"  # the others are a GPU's two code paths, which a CPU can run too
    token_budget: PositiveInt | None = None
    save_seconds: NonNegativeFloat = 120

    def arithmetic(self) -> dict[str, Any]:
        """The settings that can change a result."""
        return self.model_dump(exclude={"save_seconds"})


class Forecast(Settings):
    methods: Choices[MethodName] = METHODS
    seeds: Grid[Seed] = Field(default=[0, 1, 2])
    schedule: Literal["scratch", "warm"] = "scratch"
    imputation: Imputation = "complement"
    subsets: int = Field(default=13, ge=2)
    train_months: PositiveInt = 60
    min_train_papers: PositiveInt = 50
    neural: TrainConfig = TrainConfig()
    overrides: dict[str, dict[str, Any]] = Field(default={})
    tfidf: Tfidf = Tfidf()
    fused: Fused = Fused()
    current: Literal["fused", "fused_no_authors"] = "fused"
    hardware: Hardware = Hardware()

    @model_validator(mode="after")
    def _resolve_overrides(self) -> Self:
        if unknown := sorted(self.overrides.keys() - NEURAL_METHODS.keys()):
            raise ValueError(f"overrides.{unknown[0]}: choose a method from {', '.join(NEURAL_METHODS)}")
        for method in self.overrides.keys() | set(self.neural_methods()):
            try:
                recipe = self.recipe(method)
            except ValidationError as error:
                raise ValueError(format_validation_error(error, within=f"overrides.{method}")) from None
            if "checkpoint" in self.overrides.get(method, {}):
                self.overrides[method]["checkpoint"] = recipe.checkpoint
        return self

    def encoder_of(self, method: str) -> str | None:
        """The neural method whose predictions this one takes in."""
        variant = VARIANTS.get(method, Variant(text=False))
        return (self.fused.encoder or variant.encoder) if variant.text or variant.encoder else None

    def neural_methods(self) -> list[str]:
        needed = dict.fromkeys([*self.methods, *map(self.encoder_of, [*self.methods, self.current])])
        return [name for name in needed if name in NEURAL_METHODS]

    def recipe(self, method: str) -> TrainConfig:
        """The shared settings, then the method's own row, then the user's overrides for it."""
        row = NEURAL_METHODS[method].recipe
        return TrainConfig.model_validate(self.neural.plain() | row | self.overrides.get(method, {}))

    def points(self, method: str) -> list[Hyperparameters]:
        if method == "tfidf":
            return expand_grid({"penalty": self.tfidf.penalty})
        return expand_grid(self.recipe(method).model_dump(include={"epochs", "rate"}))

    def only_point(self, method: str) -> Hyperparameters | None:
        """A grid of one point needs no trial and no choice."""
        first, *others = self.points(method)
        return None if others else first
