"""Classify texts by facet with supervised fastText, and measure the accuracy by cross-validation.

A facet is what a section or a citing sentence is about: objective (0), method (1) or result (2). Texts come
already tokenised, as words joined by single spaces.
"""

from collections.abc import Callable, Iterable, Mapping
from itertools import islice
from pathlib import Path
from typing import Any

import fasttext
import numpy as np

from citelens.config.facets import Classifier
from citelens.errors import CitelensError
from citelens.io.progress import track
from citelens.similarity.facets import FACETS

_LABEL_PREFIX = "__label__"  # It marks a label in fastText's files.
TEXTS_PER_BATCH = 4096


class FacetClassifier:
    """A fastText classifier. The library reads only files, which are written to the folder `scratch`."""

    def __init__(self, settings: Classifier, seed: int, threads: int, scratch: Path) -> None:
        self._settings = settings
        self._seed = seed
        self._threads = threads
        self._scratch = scratch
        self._pretrained_file = ""  # fastText takes an empty path to mean none.
        self._model: Any = None

    def use_pretrained(self, words: np.ndarray, vectors: np.ndarray) -> None:
        """Make training start from these word vectors, reduced by PCA or padded to the classifier's width."""
        width = self._settings.dimension
        centred = vectors - vectors.mean(0)
        _, eigenvectors = np.linalg.eigh(centred.T @ centred)
        axes = eigenvectors[:, ::-1][:, :width]
        reduced = np.pad(centred @ axes, [(0, 0), (0, width - axes.shape[1])])
        self._pretrained_file = str(self._scratch / "start.vec")
        with Path(self._pretrained_file).open("w", encoding="utf-8") as file:
            print(len(words), width, file=file)
            for word, vector in zip(words, reduced.tolist(), strict=True):
                print(word, *(f"{value:.4f}" for value in vector), file=file)

    def cross_validate_and_fit(
        self, text_of: Callable[[int], str], facets: np.ndarray, groups: np.ndarray
    ) -> dict[str, Any]:
        """Cross-validate with each group wholly in one fold, then train on all the folds.

        Example i has the text `text_of(i)`, the label `facets[i]` and the group `groups[i]`. At most
        `max_examples` are drawn. Return the number of `examples` of each facet, the `accuracy` (None if there
        is only one group), and the share of the `majority` class.
        """
        random = np.random.default_rng(self._seed)
        examples = random.permutation(len(facets))[: self._settings.max_examples]
        texts = {example: self._truncate(text_of(example)) for example in examples.tolist()}
        distinct_groups, group_ids = np.unique(groups[examples], return_inverse=True)
        folds = random.permutation(len(distinct_groups))[group_ids] % self._settings.folds
        accuracy = None
        if folds.any():
            n_correct = 0
            for fold in track(np.unique(folds), "folds", self._settings.folds):
                self.fit(texts, facets, examples[folds != fold])
                held_out = examples[folds == fold]
                n_correct += np.sum(
                    self.predict([texts[example] for example in held_out]) == facets[held_out]
                )
            accuracy = n_correct / len(examples)
        self.fit(texts, facets, examples)
        counts = np.bincount(facets[examples], minlength=len(FACETS))
        return {"examples": counts.tolist(), "accuracy": accuracy, "majority": counts.max() / len(examples)}

    def fit(self, texts: Mapping[int, str], facets: np.ndarray, examples: np.ndarray) -> None:
        """Train a new model on the texts and labels whose indices are in `examples`."""
        settings = self._settings
        path = self._scratch / "examples.txt"
        with path.open("w", encoding="utf-8") as file:
            file.writelines(f"{_LABEL_PREFIX}{facets[example]} {texts[example]}\n" for example in examples)
        self._model = None  # Free the last model's large embedding table first.
        try:
            self._model = fasttext.train_supervised(
                str(path),
                dim=settings.dimension,
                wordNgrams=settings.ngrams,
                ws=settings.window,
                neg=settings.negatives,
                epoch=settings.epochs,
                lr=settings.rate,
                bucket=settings.buckets,
                pretrainedVectors=self._pretrained_file,
                seed=self._seed,
                thread=self._threads,
                verbose=0,
            )
        except RuntimeError as error:
            raise CitelensError(f"A facet classifier diverged ({error}). Lower its `rate`.") from None

    def predict(self, texts: Iterable[str]) -> np.ndarray:
        """Return the likeliest facet of each text."""
        remaining = map(self._truncate, texts)
        facets = []
        while batch := list(islice(remaining, TEXTS_PER_BATCH)):
            labels, _ = self._model.predict(batch)
            facets += [int(best[0].removeprefix(_LABEL_PREFIX)) for best in labels]
        return np.array(facets, np.int64)

    def word_vectors(self, vocabulary: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the indices in `vocabulary` of the words that the classifier knows, and their vectors."""
        model_ids = np.array([self._model.get_word_id(word) for word in vocabulary])
        word_ids = np.flatnonzero(model_ids >= 0)
        return word_ids, np.asarray(self._model.f.getInputMatrix())[model_ids[word_ids]]

    def _truncate(self, text: str) -> str:
        """Cut a text to its first `max_words` words, if that is set."""
        max_words = self._settings.max_words
        if not max_words:
            return text
        return " ".join(text.split(" ", max_words)[:max_words])
