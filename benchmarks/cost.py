"""Estimate the GPU hours that the `paper` preset trains for, from how many tokens each method reads.

python -m benchmarks.cost RESULTS/CORPUS    # after a run on real papers with a BERT tokenizer

It counts the floating-point operations of bert-base on a sample of the papers, scales them to the published
study's two corpora, and prints a Markdown table. Nothing is trained or timed.
"""

import argparse
from pathlib import Path

import numpy as np

from citelens.config.forecast import Forecast, TrainConfig
from citelens.config.methods import Registry
from citelens.forecast.neural.chunking import Chunker
from citelens.forecast.registry import ARCHITECTURES, FORECASTERS
from citelens.io.ragged import RaggedArrays

H100_BF16_FLOPS = 989e12  # operations a second, at the peak
ASSUMED_UTILISATION = 0.3  # the share of that peak which training reaches
# The papers that one month's model trains on, in each of the published corpora.
TRAINING_PAPERS = {"cl": 11_383, "bio": 5_737}
SAMPLED_PAPERS = 500
TRAINING_FLOPS_FACTOR = 3  # A backward pass costs as much as two forward passes.


def forward_flops(lengths: np.ndarray, window: float = np.inf, width: int = 768, layers: int = 12) -> float:
    """Return the operations of BERT's forward pass over chunks with these numbers of tokens.

    A token attends to at most `window` others. The last layer is left out, since it is done for one token.
    """
    per_token_and_layer = 24 * width**2 + 4 * np.minimum(lengths, window) * width  # linear layers, attention
    return float(np.sum(lengths * (layers - 1) * per_token_and_layer))


def main() -> None:
    """Print each neural method's tokens a paper, training runs and H100-hours."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    tokens = next((parser.parse_args().folder / "forecast/tokens").iterdir())
    n_papers = len(RaggedArrays(tokens).fingerprints)
    sampled_rows = np.linspace(0, n_papers - 1, SAMPLED_PAPERS, dtype=int)
    published = Forecast()  # The defaults are the published settings.
    registry = Registry(FORECASTERS, published, "forecast")

    print("| Method | Tokens a paper | Runs | H100-hours |\n|---|---:|---:|---:|")
    total_hours = 0.0
    for name, architecture in ARCHITECTURES.items():
        method = registry.method(name)
        config = TrainConfig(**method.settings)
        chunker = Chunker(tokens, architecture.layout, config)
        sections = [section for row in sampled_rows for section in chunker.read(row)]
        lengths = np.array([len(chunk.tokens) for section in sections for chunk in section], float)
        # A corpus has a run for each grid point, and for each month and seed. The chosen point's is reused.
        n_runs = len(method.points) + published.subsets * len(published.seeds) - 1
        # A frozen encoder reads each paper once for all runs.
        forward_passes = 1 if architecture.frozen else TRAINING_FLOPS_FACTOR * n_runs * np.mean(config.epochs)
        window = config.window if architecture.local_attention else np.inf
        flops_per_paper = forward_flops(lengths, window) / SAMPLED_PAPERS
        flops = flops_per_paper * forward_passes * sum(TRAINING_PAPERS.values())
        hours = flops / (ASSUMED_UTILISATION * H100_BF16_FLOPS) / 3600
        total_hours += hours
        tokens_per_paper = lengths.sum() / SAMPLED_PAPERS
        print(f"| `{name}` | {tokens_per_paper:,.0f} | {len(TRAINING_PAPERS) * n_runs} | {hours:.1f} |")
    print(f"| All | | | {total_hours:.0f} |")


if __name__ == "__main__":
    main()
