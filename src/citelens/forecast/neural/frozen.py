"""Encodes papers with a frozen encoder, for a forecaster such as SChuBERT that trains only a GRU on top.

Each paper is encoded once, and the vectors serve all months, seeds and hyperparameters. A paper's row is its
index in the corpus, and a subset is one month's training and test papers.
"""

from pathlib import Path

import numpy as np
import torch

from citelens.config.forecast import Hardware, TrainConfig
from citelens.forecast.neural.architecture import Architecture
from citelens.forecast.neural.budget import Budget
from citelens.forecast.neural.chunking import Chunker
from citelens.forecast.neural.models import load_encoder
from citelens.forecast.subsets import read_subsets
from citelens.io.cache import Cache, cache_key
from citelens.io.progress import track
from citelens.io.ragged import RaggedArrays, write_cached_ragged


@torch.no_grad()
def freeze_features(
    subsets: Path,
    tokens: Path,
    checkpoint: Path,
    architecture: Architecture,
    config: TrainConfig,
    hardware: Hardware,
    out: Path,
    cache: Cache = Cache(),
) -> None:
    """Write [chunks, width] vectors for each paper that a subset uses.

    `subsets` is the file of subsets, `tokens` the folder of token ids, and `checkpoint` the encoder's folder.
    """
    chunker = Chunker(tokens, architecture.layout, config)
    encoder = load_encoder(checkpoint, architecture, config)
    budget = Budget.of(hardware, encoder.model.config)
    encoder.to(budget.device).eval()

    def encode(row: int, _source: object) -> list[np.ndarray]:
        """Encode one paper by itself, so that not even rounding depends on the corpus's other papers."""
        chunks = [chunk for section in chunker.read(row) for chunk in section]
        micro_batches = budget.split([len(chunk.tokens) for chunk in chunks])
        vectors = torch.cat([encoder(chunks[micro_batch]) for micro_batch in micro_batches])
        return [vectors.float().cpu().numpy()]

    rows = np.unique(
        np.concatenate([np.append(subset.train, subset.test) for subset in read_subsets(subsets)])
    )
    # The cache finds a paper's vectors by the fingerprint of its tokens and by these settings.
    fingerprints = RaggedArrays(tokens).fingerprints
    settings_key = cache_key(
        "freeze_features", checkpoint.name, architecture, config.plain(), hardware.result_settings()
    )
    sources = ((row, [fingerprints[row]]) for row in track(rows.tolist(), "papers encoded", len(rows)))
    with budget.forward_context():
        write_cached_ragged(out, cache, sources, encode, settings_key, np.float32)
