"""Times the neural forecasters' fine-tuning and encoding beside plain Hugging Face code.

Both sides have the published settings, the same weights and the same papers. Each public function is one
benchmark that `python -m benchmarks.peers` runs by name, and prints rows of its Markdown table.
"""

from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
import torch
from transformers import AutoConfig

from benchmarks.cost import H100_BF16_FLOPS, TRAINING_FLOPS_FACTOR, forward_flops
from benchmarks.peers.plain import Plain, encode
from benchmarks.peers.timing import row, timed
from citelens.config.forecast import Forecast, Hardware, TrainConfig
from citelens.config.methods import Registry
from citelens.corpus.view import Corpus
from citelens.demo.synthetic import FILLER
from citelens.forecast.neural.backtest import TrainingRun
from citelens.forecast.neural.budget import Budget
from citelens.forecast.neural.checkpoints import fetch_checkpoint
from citelens.forecast.neural.chunking import Chunker
from citelens.forecast.neural.models import FineTuned, load_encoder
from citelens.forecast.neural.tokens import write_tokens
from citelens.forecast.neural.training import Step, make_optimizer, predict, take_step
from citelens.forecast.neural.training_loop import build_model
from citelens.forecast.registry import ARCHITECTURES, FORECASTERS

SMALL_BERT = "google/bert_uncased_L-2_H-128_A-2"
BASE_BERT = "google-bert/bert-base-uncased"
MAIN_METHOD = "hier_first_transformer"
N_PAPERS = 320
PEER_BATCH_SIZE = 32  # chunks, when the peer encodes without training


class TimedTraining(NamedTuple):
    """The seconds that citelens's model took for some training steps."""

    seconds: float
    model: FineTuned
    steps: list[Step]


def _papers(folder: Path) -> list[list[str]]:
    """Return papers from a corpus's results or, for "demo", generated ones. Each is a list of texts."""
    if folder == Path("demo"):
        # Headings have three words, and sections have the lengths that real ones have.
        random = np.random.default_rng(0)
        word_counts = [
            np.column_stack([np.full(n_sections, 3), random.lognormal(6.3, 1, n_sections)]).ravel()
            for n_sections in random.integers(4, 11, N_PAPERS)
        ]
        return [[" ".join(random.choice(FILLER, int(count))) for count in paper] for paper in word_counts]
    corpus = Corpus.open(folder / "corpus")
    stride = max(1, len(corpus) // N_PAPERS)
    return [parts for _, parts in islice(corpus.texts(), 0, stride * N_PAPERS, stride)]


def _published_run(method: str, checkpoint: Path, tokens: Path) -> TrainingRun:
    """Return a method's published settings, with one point in place of its grid."""
    settings = Registry(FORECASTERS, Forecast(), "forecast").method(method).settings
    config = TrainConfig(**settings | {"epochs": 1, "rate": 3e-5})
    return TrainingRun(ARCHITECTURES[method], config, 0, checkpoint, tokens)


@contextmanager
def _prepared(
    arguments: Namespace, default_checkpoint: str, device: str = "cpu"
) -> Iterator[tuple[TrainingRun, Budget]]:
    """Fetch the encoder and tokenise the papers into a temporary folder, and yield the main method's run."""
    torch.set_num_threads(arguments.threads)
    with TemporaryDirectory() as scratch:
        checkpoint, tokens = Path(scratch, "checkpoint"), Path(scratch, "tokens")
        fetch_checkpoint(arguments.checkpoint or default_checkpoint, checkpoint)
        write_tokens(enumerate(_papers(arguments.folder)), checkpoint, tokens)
        budget = Budget.of(Hardware(device=device), AutoConfig.from_pretrained(checkpoint))
        yield _published_run(MAIN_METHOD, checkpoint, tokens), budget


def _time_training(
    run: TrainingRun, budget: Budget, title: str, batch_size: int, n_steps: int
) -> TimedTraining:
    """Print the training speed of citelens's model and of its plain copy.

    The two take turns, after half a batch that is not timed. Both split a batch by the same token budget.
    """
    ours = build_model(run, budget)
    plain = Plain(ours)
    models = [ours, plain]
    checked_rows = np.arange(min(batch_size, 4))
    difference = (predict(ours, checked_rows, budget) - predict(plain, checked_rows, budget)).abs().max()
    optimizers = [make_optimizer(model, run.config) for model in models]
    warm_up_batch = N_PAPERS - 1 - np.arange(batch_size // 2)
    batches = [warm_up_batch, *np.arange(batch_size * n_steps).reshape(n_steps, -1)]
    steps = [Step(rows, np.ones(len(rows)), run.config.rate[0], seed) for seed, rows in enumerate(batches)]

    def finish_step(side: int, step: Step) -> None:
        take_step(models[side], optimizers[side], step, "mse", budget)
        if budget.device.type == "cuda":
            torch.cuda.synchronize()

    seconds = np.array([[timed(finish_step, side, step)[0] for side in (0, 1)] for step in steps])
    our_seconds, plain_seconds = seconds[1:].sum(0)
    losses = [
        ((predict(model, checked_rows, budget) - 1) ** 2).mean() for model in models
    ]  # All labels are 1.
    quality = f"predictions within {difference:.0e}; loss afterwards {losses[0]:.2f} and {losses[1]:.2f}"
    row(f"Fine-tuning {title}", our_seconds, plain_seconds, quality, batch_size * n_steps, "papers/s")
    return TimedTraining(our_seconds, ours, steps[1:])


@torch.no_grad()
def _time_encoding(run: TrainingRun, budget: Budget, title: str, n_papers: int) -> None:
    """Print the speed of encoding these papers' chunks. The peer sorts them all by length, to pad less."""
    encoder = load_encoder(run.checkpoint, run.architecture, run.config).to(budget.device).eval()
    chunker = Chunker(run.inputs, run.architecture.layout, run.config)
    chunks = [chunk for paper in range(n_papers) for section in chunker.read(paper) for chunk in section]
    lengths = [len(chunk.tokens) for chunk in chunks]
    order = np.argsort(lengths)

    def ours() -> torch.Tensor:
        return torch.cat([encoder(chunks[micro_batch]) for micro_batch in budget.split(lengths)]).cpu()

    def plain() -> torch.Tensor:
        vectors = []
        for start in range(0, len(order), PEER_BATCH_SIZE):
            batch = [chunks[index] for index in order[start : start + PEER_BATCH_SIZE]]
            vectors.append(encode(encoder.model, batch, encoder.mean_pooling))
        return torch.cat(vectors)[np.argsort(order)].cpu()

    with budget.autocast():
        # Each side warms up first.
        encoder(chunks[:2])
        encode(encoder.model, chunks[:2])
        our_seconds, our_vectors = timed(ours)
        plain_seconds, plain_vectors = timed(plain)
    cosine = torch.cosine_similarity(our_vectors.float(), plain_vectors.float()).min()
    row(title, our_seconds, plain_seconds, f"vectors' cosine at least {cosine:.4f}", n_papers, "papers/s")


def small(arguments: Namespace) -> None:
    """Time the main method with a two-layer BERT on the CPU."""
    with _prepared(arguments, SMALL_BERT) as (run, budget):
        _time_training(run, budget, f"`{MAIN_METHOD}`, 2 layers", batch_size=32, n_steps=3)
        _time_encoding(run, budget, "Scoring, 2 layers", N_PAPERS)


def others(arguments: Namespace) -> None:
    """Time every other neural method with a two-layer BERT on the CPU."""
    with _prepared(arguments, SMALL_BERT) as (main_run, budget):
        for name, architecture in ARCHITECTURES.items():
            run = _published_run(name, main_run.checkpoint, main_run.inputs)
            if architecture.frozen:
                _time_encoding(run, budget, f"The frozen features of `{name}`", n_papers=64)
            elif name != MAIN_METHOD:
                batch_size = 32 if name.startswith("bert") else 8  # Those read one short chunk of a paper.
                _time_training(run, budget, f"`{name}`, 2 layers", batch_size, n_steps=2)


def base(arguments: Namespace) -> None:
    """Time the main method with bert-base on the CPU."""
    with _prepared(arguments, BASE_BERT) as (run, budget):
        _time_training(run, budget, f"`{MAIN_METHOD}`, bert-base, batches of 2", batch_size=2, n_steps=2)
        _time_encoding(run, budget, "Scoring, bert-base", n_papers=6)


def profile(arguments: Namespace) -> None:
    """Print the torch operations that take most of citelens's time when it predicts with bert-base."""
    with _prepared(arguments, BASE_BERT) as (run, budget):
        model = build_model(run, budget)
        predict(model, np.arange(1), budget)
        with torch.profiler.profile() as profiler:
            predict(model, np.arange(1, 4), budget)
    times = {operation.key: operation.self_cpu_time_total for operation in profiler.key_averages()}
    for name in sorted(times, key=times.get, reverse=True)[:8]:
        print(f"{times[name] / sum(times.values()):4.0%} {name}")


def gpu(arguments: Namespace) -> None:
    """Time the main method with bert-base on a GPU, and print its model FLOP/s and its peak memory."""
    with _prepared(arguments, BASE_BERT, "cuda") as (run, budget):
        title = f"`{MAIN_METHOD}`, {torch.cuda.get_device_name()}"
        seconds, model, steps = _time_training(run, budget, title, batch_size=32, n_steps=8)
        _time_encoding(run, budget, "Scoring on the GPU", N_PAPERS)

        config = model.encoder.model.config
        sections = [section for step in steps for paper in step.rows for section in model.read(paper)]
        lengths = np.array([len(chunk.tokens) for section in sections for chunk in section])
        forward = forward_flops(lengths, width=config.hidden_size, layers=config.num_hidden_layers)
        flops_per_second = TRAINING_FLOPS_FACTOR * forward / seconds
        optimizer = make_optimizer(model, run.config)
        torch.cuda.reset_peak_memory_stats()
        take_step(model, optimizer, steps[0], "mse", budget)
        print(
            f"\n{flops_per_second / 1e12:.0f} model TFLOP/s, "
            f"or {flops_per_second / H100_BF16_FLOPS:.0%} of an H100's."
        )
        print(f"citelens's peak memory in a step: {torch.cuda.max_memory_allocated() / 2**30:.1f} GB.")
