"""SChuBERT's features: the frozen encoder reads each paper once, for all months, seeds and grid points."""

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
    reader, encoder = (
        Chunker(tokens, architecture.layout, config),
        load_encoder(checkpoint, architecture, config),
    )
    budget = Budget.of(hardware, encoder.model.config)
    encoder.to(budget.device).eval()

    def encode(row: int, _: object) -> list[np.ndarray]:
        """Papers go one by one, so that not even rounding depends on which others the corpus holds."""
        chunks = [chunk for section in reader.read(row) for chunk in section]
        parts = budget.split([len(chunk.tokens) for chunk in chunks])
        return [torch.cat([encoder(chunks[part]) for part in parts]).float().cpu().numpy()]

    rows = np.unique(np.concatenate([rows for s in read_subsets(subsets) for rows in (s.train, s.test)]))
    stamps = RaggedArrays(tokens).fingerprints
    sources = ((row, [stamps[row]]) for row in track(rows.tolist(), "papers encoded", len(rows)))
    with budget.arithmetic():
        how = cache_key(
            "freeze_features", checkpoint.name, architecture, config.plain(), hardware.result_settings()
        )
        write_cached_ragged(out, cache, sources, encode, how, np.float32)
