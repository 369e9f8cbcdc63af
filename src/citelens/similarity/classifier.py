"""Supervised fastText over the three facets, with its cross-validated accuracy."""

from collections.abc import Callable, Iterable, Mapping
from itertools import islice
from pathlib import Path
from typing import Any

import fasttext
import numpy as np

from citelens.config.facets import Classifier
from citelens.errors import CitelensError
from citelens.io.progress import track

_LABEL = "__label__"
AT_ONCE = 4096


class FacetClassifier:
    def __init__(self, settings: Classifier, seed: int, threads: int, scratch: Path) -> None:
        self._settings, self._seed, self._threads, self._scratch = settings, seed, threads, scratch
        self._start = ""
        self._model: Any = None

    def start_from(self, words: np.ndarray, vectors: np.ndarray) -> None:
        """Start from these word vectors, cut to their main components."""
        width = self._settings.dimension
        centred = vectors - vectors.mean(0)
        axes = np.linalg.eigh(centred.T @ centred)[1][:, ::-1][:, :width]
        reduced = np.pad(centred @ axes, [(0, 0), (0, width - axes.shape[1])])
        self._start = str(self._scratch / "start.vec")
        with Path(self._start).open("w", encoding="utf-8") as file:
            print(len(words), width, file=file)
            for word, vector in zip(words, reduced.tolist(), strict=True):
                print(word, *(f"{value:.4f}" for value in vector), file=file)

    def learn(self, text_of: Callable[[int], str], facets: np.ndarray, groups: np.ndarray) -> dict[str, Any]:
        """Cross-validate with each group in one fold, then train on everything."""
        random = np.random.default_rng(self._seed)
        chosen = random.permutation(len(facets))[: self._settings.max_examples]
        texts = {i: self._start_of(text_of(i)) for i in chosen.tolist()}
        distinct, group = np.unique(groups[chosen], return_inverse=True)
        folds = random.permutation(len(distinct))[group] % self._settings.folds
        hits = 0
        for fold in track(np.unique(folds) if folds.any() else [], "folds", self._settings.folds):
            self.fit(texts, facets, chosen[folds != fold])
            held_out = chosen[folds == fold]
            hits += np.sum(self.predict([texts[i] for i in held_out]) == facets[held_out])
        self.fit(texts, facets, chosen)
        counts = np.bincount(facets[chosen], minlength=3)
        accuracy = hits / len(chosen) if folds.any() else None
        return {"examples": counts.tolist(), "accuracy": accuracy, "majority": counts.max() / len(chosen)}

    def fit(self, texts: Mapping[int, str], facets: np.ndarray, chosen: np.ndarray) -> None:
        path, settings = self._scratch / "examples.txt", self._settings
        with path.open("w", encoding="utf-8") as file:
            file.writelines(f"{_LABEL}{facets[i]} {texts[i]}\n" for i in chosen)
        self._model = None  # free the last fold's table first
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
                pretrainedVectors=self._start,
                seed=self._seed,
                thread=self._threads,
                verbose=0,
            )
        except RuntimeError as error:
            raise CitelensError(f"A facet classifier diverged ({error}). Lower its `rate`.") from None

    def predict(self, texts: Iterable[str]) -> np.ndarray:
        waiting, facets = map(self._start_of, texts), []
        while batch := list(islice(waiting, AT_ONCE)):
            facets += [int(best[0].removeprefix(_LABEL)) for best in self._model.predict(batch)[0]]
        return np.array(facets, np.int64)

    def _start_of(self, text: str) -> str:
        most = self._settings.max_words
        return " ".join(text.split(" ", most)[:most]) if most else text

    def word_vectors(self, vocabulary: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The places in the vocabulary of the words that the classifier knows, and their vectors."""
        rows = np.array([self._model.get_word_id(word) for word in vocabulary])
        ids = np.flatnonzero(rows >= 0)
        return ids, np.asarray(self._model.f.getInputMatrix())[rows[ids]]
