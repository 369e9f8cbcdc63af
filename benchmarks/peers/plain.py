"""The fine-tuned citation forecaster as one would write it with Hugging Face alone, to be timed against.

It pads each batch to its longest sequence and uses the model's usual forward pass. A paper is a list of
sections, and a section is a list of chunks of tokens.
"""

from copy import deepcopy
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from citelens.forecast.neural.chunking import Chunk, Sections
from citelens.forecast.neural.models import FineTuned


def _padding_mask(lengths: list[int], device: torch.device) -> Tensor:
    """Return [sequences, longest length], which is False at the padding."""
    return (torch.arange(max(lengths)) < torch.tensor(lengths)[:, None]).to(device)


def _masked_mean(states: Tensor, mask: Tensor) -> Tensor:
    """Return the mean of [sequences, positions, width] over the positions that are not padding."""
    return (states * mask[..., None]).sum(1) / mask.sum(1, keepdim=True)


def encode(model: Any, chunks: list[Chunk], mean_pooling: bool = False) -> Tensor:
    """Return each chunk's vector: its first token's state or, with `mean_pooling`, the mean of all states."""
    sequences = [torch.from_numpy(chunk.tokens) for chunk in chunks]
    tokens = pad_sequence(sequences, batch_first=True, padding_value=model.config.pad_token_id)
    mask = _padding_mask([len(sequence) for sequence in sequences], tokens.device)
    positions = torch.arange(tokens.shape[1])
    in_second_segment = positions >= torch.tensor([[chunk.second_segment] for chunk in chunks])
    inputs = {"input_ids": tokens, "attention_mask": mask, "token_type_ids": mask & in_second_segment}
    if model.config.model_type == "longformer":
        inputs["global_attention_mask"] = (positions == 0).expand_as(mask)
    inputs = {name: value.to(model.device, torch.long) for name, value in inputs.items()}
    states = model(**inputs).last_hidden_state
    return _masked_mean(states, mask.to(states.device)) if mean_pooling else states[:, 0]


class Plain(nn.Module):
    """A plain copy of one of citelens's models. It starts with the same weights and reads the same chunks."""

    def __init__(self, ours: FineTuned) -> None:
        super().__init__()
        self.model = deepcopy(ours.encoder.model)
        self.head = deepcopy(ours.head)
        self.section_layer = deepcopy(ours.mixer.layer) if ours.mixer else None
        self.read = ours.read
        self.input_size = ours.input_size

    def forward(self, papers: list[Sections]) -> Tensor:
        """Return each paper's forecast, from the mean of its sections, each the mean of its chunks."""
        sections = [section for paper in papers for section in paper]
        chunk_vectors = encode(self.model, [chunk for section in sections for chunk in section])
        by_section = chunk_vectors.split([len(section) for section in sections])
        section_vectors = torch.stack([vectors.mean(0) for vectors in by_section])
        sections_per_paper = [len(paper) for paper in papers]
        padded = pad_sequence(list(section_vectors.split(sections_per_paper)), batch_first=True)
        mask = _padding_mask(sections_per_paper, padded.device)
        if self.section_layer:
            padded = self.section_layer(padded, mask[:, None, None])
        return self.head(_masked_mean(padded, mask))
