"""The neural forecasters' networks, which predict log(c + 1) for a paper with c first-year citations.

`FineTuned` trains a pretrained encoder on chunks of the paper's text. `Recurrent` trains a GRU on a frozen
encoder's vectors. Besides `forward`, each has `read`, which loads a paper by its row (its index in the
corpus), and `input_size`, which says how much of the token budget that paper takes. The token budget is the
most tokens that go through the network at once.
"""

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
    """Return whether a Hugging Face model has BERT's layers, with full attention."""
    return runs_packed(model.config) and model.config.model_type != "longformer"


def load_encoder(folder: Path, architecture: Architecture, config: TrainConfig) -> Encoder:
    """Return the pretrained encoder in a folder. A BERT becomes a Longformer where that is asked for."""
    model = load_model(folder)
    if architecture.local_attention and _has_bert_layers(model):
        model = derive_longformer(model, config.chunk_tokens, config.window)
    longest = longest_input(model.config)
    if longest and config.chunk_tokens > longest:
        raise CitelensError(
            f"chunk_tokens is {config.chunk_tokens}, but {config.checkpoint} reads at most {longest}. "
            "Lower it."
        )
    return Encoder(model, mean_pooling=architecture.frozen)


class Head(nn.Module):
    """The regression head: dropout and a linear layer."""

    def __init__(self, width: int, dropout_p: float) -> None:
        super().__init__()
        self.dropout = nn.Dropout(dropout_p)
        self.linear = nn.Linear(width, 1)

    def forward(self, papers: Tensor) -> Tensor:
        """Map [papers, width] to [papers], always in fp32, since in bf16 many forecasts would tie."""
        with torch.autocast(papers.device.type, enabled=False):
            return self.linear(self.dropout(papers.float()))[:, 0]


class SectionTransformer(nn.Module):
    """One Transformer layer over a paper's section vectors, without position embeddings.

    It starts as a copy of the encoder's last layer if that is BERT's, and otherwise with random weights.
    """

    def __init__(self, model: Any) -> None:
        super().__init__()
        if _has_bert_layers(model):
            self.config = model.config
            self.layer = deepcopy(model.encoder.layer[-1])
        else:
            width, heads = model.config.hidden_size, model.config.num_attention_heads
            self.config = BertConfig(
                hidden_size=width, num_attention_heads=heads, intermediate_size=4 * width
            )
            self.layer = BertLayer(self.config)

    def forward(self, sections: Tensor, sections_per_paper: list[int]) -> Tensor:
        """Let each paper's sections attend to one another. Input and output are [sections, width]."""
        return run_layer(self.layer, self.config, sections, sections_per_paper)


class FineTuned(nn.Module):
    """A hierarchical model: a section is the mean of its chunks, and a paper the mean of its sections.

    With the pooling "transformer", the sections first go through a `SectionTransformer`, called `mixer`.
    """

    def __init__(
        self,
        chunker: Chunker,
        encoder: Encoder,
        architecture: Architecture,
        config: TrainConfig,
        budget: Budget,
    ) -> None:
        super().__init__()
        self.read = chunker.read
        self.input_size = count_tokens
        self.budget = budget
        self.encoder = encoder
        self.mixer = SectionTransformer(encoder.model) if architecture.pooling == "transformer" else None
        self.head = Head(encoder.model.config.hidden_size, config.dropout)

    def forward(self, papers: list[Sections]) -> Tensor:
        """Return a forecast for each paper."""
        sections = [section for paper in papers for section in paper]
        chunks = [chunk for section in sections for chunk in section]
        # A paper beyond the token budget is encoded in several micro-batches. Only the last one's activations
        # are stored, and the backward pass computes the others' again.
        *earlier, last = self.budget.split([len(chunk.tokens) for chunk in chunks])
        encode = self._encode_with_checkpoint if torch.is_grad_enabled() else self.encoder
        chunk_vectors = [encode(chunks[micro_batch]) for micro_batch in earlier]
        chunk_vectors.append(self.encoder(chunks[last]))

        section_vectors = segment_means(torch.cat(chunk_vectors), [len(section) for section in sections])
        sections_per_paper = [len(paper) for paper in papers]
        if self.mixer:
            section_vectors = self.mixer(section_vectors, sections_per_paper)
        return self.head(segment_means(section_vectors, sections_per_paper))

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
    """SChuBERT's network: a GRU over a frozen encoder's chunk vectors, which were computed beforehand."""

    input_size = staticmethod(len)  # A chunk's vector counts as one token.

    def __init__(self, features: RaggedArrays, config: TrainConfig) -> None:
        super().__init__()
        self.features = features
        self.gru = nn.GRU(features.item.shape[0], config.gru_width)
        self.head = Head(config.gru_width, config.dropout)

    def read(self, row: int) -> Tensor:
        """Return a paper's chunk vectors, [chunks, width], on the model's device."""
        return to_device(self.features.whole(row).copy(), self.head.linear.weight.device)

    def forward(self, papers: list[Tensor]) -> Tensor:
        """Return a forecast for each paper, from the GRU's last state."""
        with torch.autocast(papers[0].device.type, enabled=False):
            _, last_state = self.gru(pack_sequence(papers, enforce_sorted=False))
        return self.head(last_state[0])


NeuralModel = FineTuned | Recurrent
