"""The forecasters. Each reads a paper by its row, says what that costs, and maps papers to log(c + 1)."""

from copy import deepcopy
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_sequence
from torch.utils.checkpoint import checkpoint
from transformers import BertConfig
from transformers.models.bert.modeling_bert import BertLayer

from citelens.config.forecast import TrainConfig
from citelens.errors import CitelensError
from citelens.forecast.neural.architecture import Architecture
from citelens.forecast.neural.budget import Budget, to_device
from citelens.forecast.neural.checkpoints import derive_longformer, load_model, longest_input
from citelens.forecast.neural.chunking import Chunk, Chunker, Sections, count_tokens
from citelens.forecast.neural.encoder import Encoder, run_layer, runs_packed, segment_means
from citelens.forecast.neural.kernels import use_attention
from citelens.io.ragged import RaggedArrays


def _has_bert_layers(model: Any) -> bool:
    return runs_packed(model.config) and model.config.model_type != "longformer"


def load_encoder(folder: Path, architecture: Architecture, config: TrainConfig) -> Encoder:
    model = load_model(folder)
    if architecture.local_attention and _has_bert_layers(model):
        model = derive_longformer(model, config.chunk_tokens, config.window)
    if (longest := longest_input(model.config)) and config.chunk_tokens > longest:
        raise CitelensError(
            f"chunk_tokens is {config.chunk_tokens}, but {config.checkpoint} reads at most {longest}. "
            "Lower it."
        )
    return Encoder(model, mean=architecture.frozen)


class Head(nn.Module):
    def __init__(self, width: int, rate: float) -> None:
        super().__init__()
        self.dropout, self.linear = nn.Dropout(rate), nn.Linear(width, 1)

    def forward(self, papers: Tensor) -> Tensor:
        with torch.autocast(papers.device.type, enabled=False):  # in bf16, many forecasts would tie
            return self.linear(self.dropout(papers.float()))[:, 0]


class SectionTransformer(nn.Module):
    """One layer over a paper's sections, without positions. It starts as the encoder's last layer."""

    def __init__(self, model: Any) -> None:
        super().__init__()
        if _has_bert_layers(model):
            self.config, self.layer = model.config, deepcopy(model.encoder.layer[-1])
        else:
            width, heads = model.config.hidden_size, model.config.num_attention_heads
            self.config = BertConfig(
                hidden_size=width, num_attention_heads=heads, intermediate_size=4 * width
            )
            self.layer = BertLayer(self.config)

    def forward(self, sections: Tensor, sizes: list[int]) -> Tensor:
        return run_layer(self.layer, self.config, sections, sizes)


class FineTuned(nn.Module):
    def __init__(
        self,
        reader: Chunker,
        encoder: Encoder,
        architecture: Architecture,
        config: TrainConfig,
        budget: Budget,
    ) -> None:
        super().__init__()
        self.read, self.cost, self.encoder, self.budget = reader.read, count_tokens, encoder, budget
        self.mixer = SectionTransformer(encoder.model) if architecture.pooling == "transformer" else None
        self.head = Head(encoder.model.config.hidden_size, config.dropout)

    def forward(self, papers: list[Sections]) -> Tensor:
        sections = [section for paper in papers for section in paper]
        chunks = [chunk for section in sections for chunk in section]
        *early, last = self.budget.split([len(chunk.tokens) for chunk in chunks])
        # A paper beyond the budget keeps the activations of its last part and computes the others again.
        encode = self._encode_with_checkpoint if torch.is_grad_enabled() else self.encoder
        parts = [encode(chunks[part]) for part in early]
        x = segment_means(torch.cat([*parts, self.encoder(chunks[last])]), [len(s) for s in sections])
        sizes = [len(paper) for paper in papers]
        return self.head(segment_means(self.mixer(x, sizes) if self.mixer else x, sizes))

    def _encode_with_checkpoint(self, chunks: list[Chunk]) -> Tensor:
        """Encode the chunks without keeping their activations, which the backward pass computes again.

        The checkpoint is reentrant. The other kind compares the two passes' shapes, and a jagged tensor that
        is built a second time never has the same symbolic shape.
        """

        def encode(_anchor: Tensor) -> Tensor:
            is_second_pass = torch.is_grad_enabled()
            # Without gradients, the first pass could choose other kernels, and so other dropout masks.
            with torch.enable_grad(), use_attention(self.budget.attention):
                vectors = self.encoder(chunks)
            return vectors if is_second_pass else vectors.detach()

        # The anchor makes the result need a gradient, and names the device whose random state is restored.
        return checkpoint(encode, self.head.linear.weight, use_reentrant=True)


class Recurrent(nn.Module):
    """SChuBERT: a GRU over the frozen encoder's chunk vectors."""

    cost = staticmethod(len)

    def __init__(self, features: RaggedArrays, config: TrainConfig) -> None:
        super().__init__()
        self.features = features
        self.gru = nn.GRU(features.item.shape[0], config.gru_width)
        self.head = Head(config.gru_width, config.dropout)

    def read(self, row: int) -> Tensor:
        return to_device(self.features.whole(row).copy(), self.head.linear.weight.device)

    def forward(self, papers: list[Tensor]) -> Tensor:
        with torch.autocast(papers[0].device.type, enabled=False):
            _, last = self.gru(pack_sequence(papers, enforce_sorted=False))
        return self.head(last[0])


NeuralModel = FineTuned | Recurrent
