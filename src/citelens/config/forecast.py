"""Define the config's `forecast` section, which sets up the study of citation forecasting.

A forecaster predicts log(1 + c), where c counts a paper's citations in its first year. It is backtested month
by month. Each "subset" tests on one month's papers and trains on those of earlier months, with only the
citations that were known by then. The first subset is the development set, on which each setting of the type
`Grid` is chosen from its listed values.
"""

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
# A training paper that is under a year old has no final count yet. "complement" estimates it from older
# papers, "no_complement" takes the count so far, and "not_use" leaves the paper out. "use_full" takes the
# true future count, which makes it an oracle for ablations.
Imputation = Literal["complement", "no_complement", "not_use", "use_full"]


def _name_or_folder(checkpoint: str) -> str:
    """Return a local folder as an absolute path, and a Hugging Face name as it is."""
    folder = Path(checkpoint).expanduser()
    return str(folder.resolve()) if folder.is_dir() else checkpoint


class TrainConfig(Settings):
    """How a neural forecaster cuts a paper into chunks of tokens, and how it is trained."""

    # The pretrained encoder is given by its Hugging Face name or its folder.
    checkpoint: Annotated[str, Field(min_length=1), AfterValidator(_name_or_folder)] = (
        "google-bert/bert-base-uncased"
    )
    chunk_tokens: int = Field(default=512, ge=16)  # The encoder reads at most this many tokens at a time.
    overlap: NonNegativeInt = 50  # Neighbouring chunks share this many tokens.
    max_chunks: PositiveInt | None = 8  # This many are read of each section, or of the body. None means all.
    max_sections: PositiveInt | None = None  # This many sections of a paper are read. None means all.
    abstract_section: bool = False  # If true, the title and abstract are read as a first section.
    # A Longformer that is derived from a BERT gets an attention window of this many tokens.
    window: int = Field(default=512, ge=4, multiple_of=2)
    gru_width: PositiveInt = 512  # This is the hidden size of the GRU that `schubert` runs over its chunks.
    epochs: Grid[PositiveInt] = Field(default=[3, 4])
    rate: Grid[PositiveFloat] = Field(default=[2e-5, 3e-5, 5e-5])  # This is the peak learning rate.
    batch_size: PositiveInt = 32  # A step trains on this many papers.
    dropout: Share = 0.1  # It is applied before the regression head.
    loss: Literal["mse", "mae"] = "mse"
    weight_decay: NonNegativeFloat = 0.01
    warmup: Share = 0.1  # The learning rate rises over this share of the steps.
    decay: bool = True  # If true, it then falls to 0.
    # Under the `warm` schedule, each later month takes this share of a full training's steps.
    warm_share: float = Field(default=0.08, gt=0)
    warm_rate: PositiveFloat = 0.5  # Such a month's learning rate is `rate` times this.

    @model_validator(mode="after")
    def _limit_overlap(self) -> Self:
        if self.max_chunks != 1 and 2 * self.overlap > self.chunk_tokens:
            raise ValueError("overlap must be at most half of chunk_tokens")
        return self


class Tfidf(Settings):
    """The settings of the forecaster `tfidf`, a ridge regression on the full text."""

    ngrams: int = Field(default=1, ge=1, le=3)  # The terms are word n-grams up to this length.
    min_papers: PositiveInt = 3  # A term is used if at least this many papers have it.
    penalty: Grid[PositiveFloat] = Field(default=[1.0])  # This is the strength of the L2 penalty.


class Fused(Settings):
    """The settings of the `fused` forecasters: one ridge regression on text, references and features.

    The features describe a paper's form, the works that it cites, similar papers and its authors' record.
    """

    encoder: str | None = None  # The predictions of the neural forecaster with this name are blended in.
    penalty: PositiveFloat = 0.8  # This is the strength of the L2 penalty.
    feature_weight: NonNegativeFloat = 0.25  # The block of features has this weight, against 1 for the text.
    reference_weight: NonNegativeFloat = 0.2  # The same holds for the TF-IDF of the cited works.
    half_life: PositiveFloat = 18  # A training paper's sample weight halves every this many months.


class Hardware(Settings):
    """Where and how the neural forecasters compute."""

    # With "auto", jobs ask for a GPU if the machine or the cluster has one.
    device: Literal["auto", "cpu", "cuda"] = "auto"
    precision: Literal["auto", "fp32", "bf16"] = "auto"
    # "jagged" and "dense" are a GPU's code paths with and without flash attention. A CPU can run both too.
    attention: Attention = "auto"
    # A forward pass takes at most this many tokens. None derives it from the model's size.
    token_budget: PositiveInt | None = None
    # Training saves its state this often, so that a killed job can resume.
    save_seconds: NonNegativeFloat = 120

    def result_settings(self) -> dict[str, Any]:
        """Return the settings whose change makes finished results out of date.

        The token budget is not one. It changes only the rounding and the dropout masks, not what is computed.
        """
        return self.model_dump(exclude={"save_seconds", "token_budget"})


class Forecast(Settings):
    """The whole `forecast` section."""

    # None means every registered forecaster, and [] leaves the study out.
    methods: Choices[str] | None = None
    # A method with randomness runs once with each. The grid is searched with the first.
    seeds: Grid[Seed] = Field(default=[0, 1, 2])
    # "scratch" fine-tunes the pretrained weights anew for each month. "warm" continues from the month before.
    schedule: Literal["scratch", "warm"] = "scratch"
    imputation: Imputation = "complement"
    # Unless the corpus sets `dev_month`, the last this many months with final labels are used.
    subsets: int = Field(default=13, ge=2)
    train_months: PositiveInt = 60  # A subset trains on the papers of this many earlier months.
    min_train_papers: PositiveInt = 50  # A subset needs this many training papers that are a year old.
    neural: TrainConfig = TrainConfig()  # All neural forecasters start from these settings.
    # These change one method's settings, or run it under a second name.
    overrides: Overrides = Field(default={})
    # The last encoder of each of these neural forecasters is saved, so that it can be exported.
    save_encoders: Choices[str] = Field(default=[])
    tfidf: Tfidf = Tfidf()
    fused: Fused = Fused()
    # This model answers `citelens score` and `citelens digest`. The name says which inputs it goes without.
    # Only a model that learns from citation totals has the venue among its inputs.
    current: Literal["fused", "fused_no_authors", "fused_no_venue", "fused_no_authors_no_venue"] = "fused"
    hardware: Hardware = Hardware()

    @model_validator(mode="after")
    def _resolve_local_checkpoints(self) -> Self:
        """Make the overrides' local checkpoints absolute, since jobs run in another directory."""
        for settings in self.overrides.values():
            if isinstance(settings.get("checkpoint"), str):
                settings["checkpoint"] = _name_or_folder(settings["checkpoint"])
        return self

    @property
    def current_method(self) -> str:
        """Return the registered forecaster behind `current`, which learns from dated citations."""
        return self.current.removesuffix("_no_venue")

    @property
    def current_uses_venue(self) -> bool:
        """Return whether the current model may go by a paper's venue."""
        return self.current == self.current_method

    def for_current_model(self) -> Self:
        """Return these settings as the model that answers users' questions uses them.

        That model must not see future citations, so the oracle imputation "use_full" becomes "complement".
        """
        return self.model_copy(update={"imputation": "complement"}) if self.imputation == "use_full" else self
