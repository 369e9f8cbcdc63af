"""Estimate the `paper` preset's training, from how many tokens each method reads of some real papers.

python -m benchmarks.cost RESULTS/CORPUS    # after a run with a BERT tokenizer
"""

import argparse
from pathlib import Path

import numpy as np

from citelens.config.forecast import Forecast, TrainConfig
from citelens.config.methods import Registry
from citelens.forecast.neural.chunking import Chunker
from citelens.forecast.registry import ARCHITECTURES, FORECASTERS
from citelens.io.ragged import RaggedArrays

H100_BF16_FLOPS, ASSUMED_SHARE = 989e12, 0.3
TRAINING_PAPERS = 11_383 + 5_737  # a subset's, in CL and in Bio, as published
SAMPLE = 500


def forward_flops(sizes: np.ndarray, window: float = np.inf, width: int = 768, layers: int = 12) -> float:
    """Over chunks of these sizes. The last layer is done for one token only."""
    return float(np.sum(sizes * (layers - 1) * (24 * width**2 + 4 * np.minimum(sizes, window) * width)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    tokens, settings = next((parser.parse_args().folder / "forecast/tokens").iterdir()), Forecast()
    rows, total = np.linspace(0, len(RaggedArrays(tokens).fingerprints) - 1, SAMPLE, dtype=int), 0.0
    print("| Method | Tokens a paper | Runs | H100-hours |\n|---|---:|---:|---:|")
    for name, method in ARCHITECTURES.items():
        published = Registry(FORECASTERS, settings, "forecast").method(name)
        recipe = TrainConfig(**published.settings)
        reader = Chunker(tokens, method.layout, recipe)
        sizes = np.array(
            [len(c.tokens) for row in rows for section in reader.read(row) for c in section], float
        )
        runs = len(published.points) + settings.subsets * len(settings.seeds) - 1  # one trial is used again
        passes = 1 if method.frozen else 3 * runs * np.mean(recipe.epochs)  # the backward pass counts twice
        each = forward_flops(sizes, recipe.window if method.local_attention else np.inf) / SAMPLE
        total += (hours := each * passes * TRAINING_PAPERS / (ASSUMED_SHARE * H100_BF16_FLOPS) / 3600)
        print(f"| `{name}` | {sizes.sum() / SAMPLE:,.0f} | {2 * runs} | {hours:.1f} |")
    print(f"| All | | | {total:.0f} |")


if __name__ == "__main__":
    main()
