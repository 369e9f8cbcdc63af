"""The forecasters as one would write them with Hugging Face alone: dynamic padding and SDPA."""

from copy import deepcopy
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from citelens.forecast.neural.chunking import Chunk, Sections
from citelens.forecast.neural.models import FineTuned


def _real(sizes: list[int], device: torch.device) -> Tensor:
    return (torch.arange(max(sizes)) < torch.tensor(sizes)[:, None]).to(device)


def encode(model: Any, chunks: list[Chunk], mean: bool = False) -> Tensor:
    tokens = pad_sequence(
        [torch.from_numpy(chunk.tokens) for chunk in chunks], True, model.config.pad_token_id
    )
    real, places = (
        _real([len(chunk.tokens) for chunk in chunks], tokens.device),
        torch.arange(tokens.shape[1]),
    )
    inputs = {"input_ids": tokens, "attention_mask": real}
    inputs["token_type_ids"] = real & (places >= torch.tensor([[chunk.second] for chunk in chunks]))
    if model.config.model_type == "longformer":
        inputs["global_attention_mask"] = (places == 0).expand_as(real)
    states = model(
        **{name: own.to(model.device, torch.long) for name, own in inputs.items()}
    ).last_hidden_state
    real = real.to(states.device)[..., None]
    return (states * real).sum(1) / real.sum(1) if mean else states[:, 0]


class Plain(nn.Module):
    """It starts with the weights of `ours`, and reads the same chunks."""

    def __init__(self, ours: FineTuned) -> None:
        super().__init__()
        self.model, self.head = deepcopy(ours.encoder.model), deepcopy(ours.head)
        self.mixer = deepcopy(ours.mixer.layer) if ours.mixer else None
        self.read, self.cost = ours.read, ours.cost

    def forward(self, papers: list[Sections]) -> Tensor:
        sections = [section for paper in papers for section in paper]
        x = encode(self.model, [chunk for section in sections for chunk in section])
        x = torch.stack([own.mean(0) for own in x.split([*map(len, sections)])])
        x, real = pad_sequence(list(x.split([*map(len, papers)])), True), _real([*map(len, papers)], x.device)
        if self.mixer:
            x = self.mixer(x, real[:, None, None])
        return self.head((x * real[..., None]).sum(1) / real.sum(1, keepdim=True))
