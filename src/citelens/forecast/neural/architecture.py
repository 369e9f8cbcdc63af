"""The design choices that tell the neural forecasters apart. This module loads no torch."""

from dataclasses import dataclass
from typing import Literal, get_args

from citelens.errors import ConfigError

# What is read: title and abstract, the body as one text, or each section by itself.
Layout = Literal["abstract", "body", "sections"]
# How a paper's vectors become one: their mean, the mean after a Transformer layer, or a GRU's last state.
Pooling = Literal["mean", "transformer", "gru"]


@dataclass(frozen=True)
class Architecture:
    """A neural forecaster's input layout and pooling, and whether its encoder is a Longformer."""

    layout: Layout
    pooling: Pooling
    local_attention: bool = False

    def __post_init__(self) -> None:
        for name, value, choices in (("layout", self.layout, Layout), ("pooling", self.pooling, Pooling)):
            if value not in get_args(choices):
                raise ConfigError(
                    f"No {name} is called '{value}'; choose from {', '.join(get_args(choices))}"
                )

    @property
    def frozen(self) -> bool:
        """Whether the encoder keeps its pretrained weights, as it does under a GRU."""
        return self.pooling == "gru"
