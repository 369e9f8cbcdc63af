"""Settings of the forecasting study."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    model_validator,
)

from citelens.config.base import Choices, Grid, Overrides, Seed, Settings, Share

Attention = Literal["auto", "jagged", "dense"]
Imputation = Literal["complement", "no_complement", "not_use", "use_full"]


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


class Tfidf(Settings):
    ngrams: int = Field(default=1, ge=1, le=3)
    min_papers: PositiveInt = 3
    penalty: Grid[PositiveFloat] = Field(default=[1.0])


class Fused(Settings):
    encoder: str | None = None
    penalty: PositiveFloat = 0.8
    feature_weight: NonNegativeFloat = 0.25
    reference_weight: NonNegativeFloat = 0.2
    half_life: PositiveFloat = 18  # months


class Hardware(Settings):
    device: Literal["auto", "cpu", "cuda"] = "auto"
    precision: Literal["auto", "fp32", "bf16"] = "auto"
    attention: Attention = "auto"  # the others are a GPU's two code paths, which a CPU can run too
    token_budget: PositiveInt | None = None
    save_seconds: NonNegativeFloat = 120

    def result_settings(self) -> dict[str, Any]:
        """Return the settings whose change makes finished results out of date.

        The token budget is not one. It changes only the rounding and the dropout masks, not what is computed.
        """
        return self.model_dump(exclude={"save_seconds", "token_budget"})


class Forecast(Settings):
    methods: Choices[str] | None = None  # None is every registered method.
    seeds: Grid[Seed] = Field(default=[0, 1, 2])
    schedule: Literal["scratch", "warm"] = "scratch"
    imputation: Imputation = "complement"
    subsets: int = Field(default=13, ge=2)
    train_months: PositiveInt = 60
    min_train_papers: PositiveInt = 50
    neural: TrainConfig = TrainConfig()
    overrides: Overrides = Field(default={})
    save_encoders: Choices[str] = Field(default=[])
    tfidf: Tfidf = Tfidf()
    fused: Fused = Fused()
    current: Literal["fused", "fused_no_authors"] = "fused"
    hardware: Hardware = Hardware()

    @model_validator(mode="after")
    def _resolve_local_checkpoints(self) -> Self:
        for settings in self.overrides.values():
            if isinstance(settings.get("checkpoint"), str):
                settings["checkpoint"] = _name_or_folder(settings["checkpoint"])
        return self

    def for_current_model(self) -> Self:
        """Return these settings as the model that answers questions uses them: it never has the oracle."""
        return self.model_copy(update={"imputation": "complement"}) if self.imputation == "use_full" else self
