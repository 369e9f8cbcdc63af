"""Step 1: unsupervised fastText on Wikipedia, if so set, and the papers that a task may see."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from gensim.models import FastText
from gensim.models.callbacks import CallbackAny2Vec

from citelens.config.facets import WordVectors
from citelens.io.progress import track
from citelens.similarity.task import Task
from citelens.similarity.words import split_words

LINE_WORDS = 10_000  # gensim drops what a line holds beyond this


class _Progress(CallbackAny2Vec):
    def __init__(self, epochs: int) -> None:
        self._epochs = track(range(epochs + 1), "word vector epochs", epochs)

    def on_train_begin(self, model: FastText) -> None:
        next(self._epochs)

    on_epoch_end = on_train_begin


def _articles(path: Path | None) -> Iterator[list[str]]:
    if path:
        with path.open(encoding="utf-8") as file:
            yield from map(split_words, track(file, "Wikipedia articles"))


def train_word_vectors(
    task: Task, settings: WordVectors, seed: int, threads: int, out: Path, wikipedia: Path | None = None
) -> None:
    """Write `ids` (places in the vocabulary) and their `vectors`."""
    # Under a cap, every paper gives the same share of its text, so that no topic is missed.
    share = min(1, (settings.max_words or np.inf) / max(1, task.words.total()))
    with TemporaryDirectory(dir=out.parent) as folder:
        text = Path(folder, "text.txt")
        with text.open("w", encoding="utf-8") as file:
            order = np.random.default_rng(seed).permutation(task.n_papers)
            papers = map(task.words.paper, order)
            own = (task.words.vocabulary[paper[: int(np.ceil(share * len(paper)))]] for paper in papers)
            for words in chain(_articles(wikipedia), own):
                for start in range(0, len(words), LINE_WORDS):
                    print(" ".join(words[start : start + LINE_WORDS]), file=file)
        model = FastText(
            corpus_file=str(text),
            vector_size=settings.dimension,
            sg=settings.model == "skipgram",
            epochs=settings.epochs,
            alpha=0.05,
            sample=1e-4,
            window=settings.window,
            negative=settings.negatives,
            min_count=settings.min_count,
            bucket=settings.buckets,
            max_n=6 if settings.buckets else 0,
            seed=seed,
            workers=threads,
            callbacks=[_Progress(settings.epochs)],
        )
    ids = np.flatnonzero([word in model.wv.key_to_index for word in task.words.vocabulary])
    np.savez(out, ids=ids, vectors=model.wv[task.words.vocabulary[ids]])
