"""Fine-tuning and scoring at the published settings, beside the plain Hugging Face forms."""

from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import torch
from transformers import AutoConfig

from benchmarks.cost import H100_BF16_FLOPS, forward_flops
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
from citelens.forecast.neural.models import load_encoder
from citelens.forecast.neural.tokens import write_tokens
from citelens.forecast.neural.training import Step, make_optimizer, predict, take_step
from citelens.forecast.neural.training_loop import build_model
from citelens.forecast.registry import ARCHITECTURES, FORECASTERS

SMALL, BASE = "google/bert_uncased_L-2_H-128_A-2", "google-bert/bert-base-uncased"
HEADLINE, PAPERS, SORTED_BATCH = "hier_first_transformer", 320, 32


def _papers(folder: Path) -> list[list[str]]:
    if folder == Path("demo"):  # sections of the lengths that real ones have
        random = np.random.default_rng(0)
        sizes = [
            np.column_stack([np.full(n, 3), random.lognormal(6.3, 1, n)])
            for n in random.integers(4, 11, PAPERS)
        ]
        return [[" ".join(random.choice(FILLER, int(n))) for n in own.ravel()] for own in sizes]
    corpus = Corpus.open(folder / "corpus")
    every = max(1, len(corpus) // PAPERS)
    return [pieces for _, pieces in islice(corpus.texts(), 0, every * PAPERS, every)]


def _published_run(name: str, checkpoint: Path, tokens: Path) -> TrainingRun:
    settings = Registry(FORECASTERS, Forecast(), "forecast").method(name).settings
    return TrainingRun(
        ARCHITECTURES[name], TrainConfig(**settings | {"epochs": 1, "rate": 3e-5}), 0, checkpoint, tokens
    )


@contextmanager
def _prepared(given: Namespace, name: str, device: str = "cpu") -> Iterator[tuple[TrainingRun, Budget]]:
    torch.set_num_threads(given.threads)
    with TemporaryDirectory() as scratch:
        checkpoint, tokens = Path(scratch, "checkpoint"), Path(scratch, "tokens")
        fetch_checkpoint(given.checkpoint or name, checkpoint)
        write_tokens(enumerate(_papers(given.folder)), checkpoint, tokens)
        budget = Budget.of(Hardware(device=device), AutoConfig.from_pretrained(checkpoint))
        yield _published_run(HEADLINE, checkpoint, tokens), budget


def _train(
    run: TrainingRun, budget: Budget, name: str, batch: int, steps: int
) -> tuple[float, Any, list[Step]]:
    """The two take turns, after half a batch that is not timed. Both split a batch by one budget."""
    ours = build_model(run, budget)
    models = [ours, Plain(ours)]
    probe = np.arange(min(batch, 4))
    gap = (predict(models[0], probe, budget) - predict(models[1], probe, budget)).abs().max()
    optimizers, seconds = [make_optimizer(model, run.config) for model in models], np.zeros((steps + 1, 2))
    rows = [PAPERS - 1 - np.arange(batch // 2), *np.arange(batch * steps).reshape(steps, -1)]
    planned = [Step(own, np.ones(len(own)), run.config.rate[0], seed) for seed, own in enumerate(rows)]

    def step_of(index: int, step: Step) -> None:
        take_step(models[index], optimizers[index], step, "mse", budget)
        if budget.device.type == "cuda":
            torch.cuda.synchronize()

    for number, step in enumerate(planned):
        seconds[number] = [timed(step_of, index, step)[0] for index in (0, 1)]
    losses = " and ".join(f"{((predict(model, probe, budget) - 1) ** 2).mean():.2f}" for model in models)
    quality = f"predictions within {gap:.0e}; loss afterwards {losses}"
    row(f"Fine-tuning {name}", *seconds[1:].sum(0), quality, batch * steps, "papers/s")
    return seconds[1:, 0].sum(), ours, planned[1:]


@torch.no_grad()
def _score(run: TrainingRun, budget: Budget, name: str, papers: int) -> None:
    """The encoder's work on every chunk. The peer sorts them all by length."""
    method = run.architecture
    encoder = load_encoder(run.checkpoint, method, run.config).to(budget.device).eval()
    reader = Chunker(run.inputs, method.layout, run.config)
    chunks = [chunk for paper in range(papers) for section in reader.read(paper) for chunk in section]
    order = np.argsort(lengths := [len(chunk.tokens) for chunk in chunks])

    def ours() -> torch.Tensor:
        return torch.cat([encoder(chunks[part]) for part in budget.split(lengths)]).cpu()

    def theirs() -> torch.Tensor:
        batches = (
            [chunks[i] for i in order[s : s + SORTED_BATCH]] for s in range(0, len(order), SORTED_BATCH)
        )
        return torch.cat([encode(encoder.model, own, method.frozen) for own in batches])[
            np.argsort(order)
        ].cpu()

    with budget.autocast():
        encoder(chunks[:2]), encode(encoder.model, chunks[:2])
        (own, one), (peer, other) = timed(ours), timed(theirs)
    cosine = torch.cosine_similarity(one.float(), other.float()).min()
    row(name, own, peer, f"vectors' cosine at least {cosine:.4f}", papers, "papers/s")


def small(given: Namespace) -> None:
    with _prepared(given, SMALL) as (run, budget):
        _train(run, budget, f"`{HEADLINE}`, 2 layers", 32, 3)
        _score(run, budget, "Scoring, 2 layers", PAPERS)


def others(given: Namespace) -> None:
    with _prepared(given, SMALL) as (run, budget):
        for name, method in ARCHITECTURES.items():
            own = _published_run(name, run.checkpoint, run.inputs)
            if method.frozen:
                _score(own, budget, f"The frozen features of `{name}`", 64)
            elif name != HEADLINE:
                _train(own, budget, f"`{name}`, 2 layers", 32 if name.startswith("bert") else 8, 2)


def base(given: Namespace) -> None:
    with _prepared(given, BASE) as (run, budget):
        _train(run, budget, f"`{HEADLINE}`, bert-base, batches of 2", 2, 2)
        _score(run, budget, "Scoring, bert-base", 6)


def profile(given: Namespace) -> None:
    """Where citelens's time goes in scoring with bert-base."""
    with _prepared(given, BASE) as (run, budget):
        model = build_model(run, budget)
        predict(model, np.arange(1), budget)
        with torch.profiler.profile() as profiler:
            predict(model, np.arange(1, 4), budget)
    times = {own.key: own.self_cpu_time_total for own in profiler.key_averages()}
    for name in sorted(times, key=times.get, reverse=True)[:8]:
        print(f"{times[name] / sum(times.values()):4.0%} {name}")


def gpu(given: Namespace) -> None:
    with _prepared(given, BASE, "cuda") as (run, budget):
        seconds, model, steps = _train(run, budget, f"`{HEADLINE}`, {torch.cuda.get_device_name()}", 32, 8)
        _score(run, budget, "Scoring on the GPU", PAPERS)
        config, optimizer = model.encoder.model.config, make_optimizer(model, run.config)
        sizes = np.array(
            [len(s[0].tokens) for step in steps for paper in step.rows for s in model.read(paper)]
        )
        flops = 3 * forward_flops(sizes, width=config.hidden_size, layers=config.num_hidden_layers)
        torch.cuda.reset_peak_memory_stats()
        take_step(model, optimizer, steps[0], "mse", budget)
        print(
            f"\n{flops / seconds / 1e12:.0f} model TFLOP/s, "
            f"or {flops / seconds / H100_BF16_FLOPS:.0%} of an H100's."
        )
        print(f"citelens's peak memory in a step: {torch.cuda.max_memory_allocated() / 2**30:.1f} GB.")
