"""Train unsupervised fastText word vectors with gensim, on a corpus's papers and optionally on Wikipedia.

The `fasttext` ranker averages these vectors, and the facet classifiers start from them. They are trained for
each `Task`, which is the part of a corpus that a ranker may see, so they learn nothing from later papers.
"""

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

MAX_WORDS_PER_LINE = 10_000  # gensim drops whatever a line holds beyond this.


class _EpochProgress(CallbackAny2Vec):
    """A gensim callback that reports the progress of training."""

    def __init__(self, epochs: int) -> None:
        self._epochs = track(range(epochs + 1), "word vector epochs", epochs)

    def on_train_begin(self, model: FastText) -> None:
        next(self._epochs)

    def on_epoch_end(self, model: FastText) -> None:
        next(self._epochs)


def train_word_vectors(
    task: Task, settings: WordVectors, seed: int, threads: int, out: Path, wikipedia: Path | None = None
) -> None:
    """Train the vectors, and write them to the .npz file `out`.

    It holds `ids`, the indices in the corpus's vocabulary of the words that got a vector, and their
    `vectors`. `wikipedia` is a text file with one article on each line.
    """
    texts = chain(_wikipedia_articles(wikipedia), _shuffled_papers(task, settings.max_words, seed))
    with TemporaryDirectory(dir=out.parent) as folder:
        corpus_file = Path(folder, "text.txt")
        with corpus_file.open("w", encoding="utf-8") as file:
            for words in texts:
                for start in range(0, len(words), MAX_WORDS_PER_LINE):
                    print(" ".join(words[start : start + MAX_WORDS_PER_LINE]), file=file)
        model = FastText(
            corpus_file=str(corpus_file),
            vector_size=settings.dimension,
            sg=settings.model == "skipgram",
            epochs=settings.epochs,
            alpha=0.05,
            sample=1e-4,
            window=settings.window,
            negative=settings.negatives,
            min_count=settings.min_count,
            bucket=settings.buckets,
            max_n=6 if settings.buckets else 0,  # Without buckets, there are no character n-grams.
            seed=seed,
            workers=threads,
            callbacks=[_EpochProgress(settings.epochs)],
        )
    ids = np.flatnonzero([word in model.wv.key_to_index for word in task.words.vocabulary])
    np.savez(out, ids=ids, vectors=model.wv[task.words.vocabulary[ids]])


def _wikipedia_articles(path: Path | None) -> Iterator[list[str]]:
    """Yield each article's words, or nothing if there is no file."""
    if path:
        with path.open(encoding="utf-8") as file:
            yield from map(split_words, track(file, "Wikipedia articles"))


def _shuffled_papers(task: Task, max_words: int | None, seed: int) -> Iterator[list[str]]:
    """Yield each paper's words, with the papers in random order.

    Under a cap on the total, every paper gives the same share of its text, so that no topic is missed.
    """
    share = min(1, (max_words or np.inf) / max(1, task.words.total()))
    for row in np.random.default_rng(seed).permutation(task.n_papers):
        word_ids = task.words.paper(row)
        n_words = int(np.ceil(share * len(word_ids)))
        yield task.words.vocabulary[word_ids[:n_words]].tolist()
