"""Encode a corpus's papers, and store their vectors beside the model that made them.

The folder holds `papers`, the [row, width] unit vectors of the titles with their abstracts, the vectors of
their sentences in `sentences`, and the model in `model`. If there was no model, it holds only the reason,
under `missing`. A paper's vectors depend on no other paper, so those of a whole corpus can serve any earlier
view of it. They are zero for a text that the model cannot read.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from citelens.corpus.view import Corpus
from citelens.embedding.model_folder import ModelDescription
from citelens.io import store
from citelens.io.cache import Cache, cache_key
from citelens.io.costs import Stopwatch
from citelens.io.links import link_tree
from citelens.io.progress import log, track
from citelens.io.ragged import RaggedArrays, write_ragged
from citelens.parsing.markers import MASK, mask_author_years, split_sentences
from citelens.text.parts import ABSTRACT, BODY

if TYPE_CHECKING:
    from citelens.embedding.encoder import SentenceEncoder

MODEL_FOLDER = "model"
SENTENCES_FOLDER = "sentences"
SENTENCE_DTYPE = np.float16  # A paper has about ten sentences, so these take most of the space.
PAPERS_PER_BATCH = 256
MAX_CHARS = 6000  # An abstract that is longer than this has swallowed the paper's body.
OPENING_CHARS = 1200  # This much of the body, about as long as an abstract, stands in for a missing one.


def abstract_or_opening(parts: Sequence[str]) -> str:
    """Return a paper's abstract, or else the start of its body. `parts` are as `Corpus.texts` gives them."""
    if parts[ABSTRACT].strip():
        return parts[ABSTRACT]
    return " ".join(text[:OPENING_CHARS] for text in parts[BODY + 1 :: 2]).strip()[:OPENING_CHARS]


def paper_sentences(title: str, abstract: str) -> list[str]:
    """Return the title, which may be empty, and then the abstract's sentences.

    Citation markers are left out, since they would tell a ranker of the study what the paper cites.
    """
    title, abstract = (
        " ".join(mask_author_years(text[:MAX_CHARS]).replace(MASK, " ").split()) for text in (title, abstract)
    )
    if title and abstract and title[-1] not in ".?!":
        title += "."
    return [title, *filter(None, split_sentences(abstract))]


def paper_text(title: str, abstract: str) -> str:
    """Return the text that is encoded for a paper."""
    return " ".join(paper_sentences(title, abstract))


def corpus_sentences(corpus: Corpus) -> list[list[str]]:
    """Return `paper_sentences` for each row. The bodies are read only if an abstract is missing."""
    papers = corpus.details("title", "abstract")
    abstracts = papers.abstract.tolist()
    if not all(map(str.strip, abstracts)):
        for row, parts in corpus.texts(masked=True):
            abstracts[row] = abstract_or_opening(parts)
    return list(map(paper_sentences, papers.title, abstracts))


def encode_papers(
    corpus_folder: Path, model: Path, out: Path, cache: Cache = Cache(), threads: int = 1, device: str = "cpu"
) -> None:
    """Write the vectors of all papers to the folder `out`. Only texts that the cache lacks are encoded."""
    corpus = Corpus.open(corpus_folder)
    description = ModelDescription.read(model)
    contents = {"corpus": corpus.identity, "model": description.name, "missing": description.missing}
    if description.missing:
        store.save(out, contents)
        return
    papers = corpus_sentences(corpus)
    encoder = _CachedEncoder(model, cache, threads, device)
    wholes = []

    def sentence_vectors() -> Iterator[tuple[int, list[np.ndarray]]]:
        encoded = track(encoder.encode(papers), "papers encoded", len(papers))
        for row, (whole, sentences) in enumerate(encoded):
            wholes.append(whole)
            yield row, [sentences]

    write_ragged(out / SENTENCES_FOLDER, sentence_vectors(), SENTENCE_DTYPE)
    store.save(out, contents | {"papers": np.stack(wholes)})
    link_tree(model, out / MODEL_FOLDER)
    log.info("%d of %d papers were new", encoder.n_encoded, len(papers))


def cache_filler(model: Path, cache: Cache) -> Callable[[Iterable[tuple[str, str]]], None]:
    """Return a function that encodes titles with their abstracts into the cache, ahead of `encode_papers`."""
    encoder = None if ModelDescription.read(model).missing else _CachedEncoder(model, cache, 1, "cpu")

    def fill(papers: Iterable[tuple[str, str]]) -> None:
        if encoder:
            list(encoder.encode([paper_sentences(title, abstract) for title, abstract in papers]))

    return fill


def load_paper_vectors(folder: Path) -> np.ndarray | None:
    """Return the [row, width] unit vectors that `encode_papers` wrote, or None if it had no model."""
    return store.load(folder).get("papers")


def open_sentence_vectors(folder: Path) -> RaggedArrays:
    """Return the store in which `whole(row)` is the vectors of `paper_sentences`."""
    return RaggedArrays(folder / SENTENCES_FOLDER)


class _CachedEncoder:
    """An encoder behind the cache. The model is loaded only once a text turns out to be new."""

    def __init__(self, model: Path, cache: Cache, threads: int, device: str) -> None:
        self._arguments = (model, threads, device)
        self._cache = cache
        described = ModelDescription.read(model)
        self._usage = (described.fingerprint, described.pooling, described.max_tokens, described.paper_prefix)
        self.n_encoded = 0

    def encode(self, papers: Sequence[list[str]]) -> Iterator[list[np.ndarray]]:
        """Yield each paper's vector with those of its sentences."""
        for start in range(0, len(papers), PAPERS_PER_BATCH):
            batch = papers[start : start + PAPERS_PER_BATCH]
            keys = [cache_key("encode_papers", self._usage, sentences) for sentences in batch]
            entries = {key: entry for key in keys if (entry := self._cache.get(key))}
            new = {key: sentences for key, sentences in zip(keys, batch, strict=True) if key not in entries}
            if new:
                entries |= self._encode_and_store(new)
            yield from (entries[key] for key in keys)

    def _encode_and_store(self, papers: dict[str, list[str]]) -> dict[str, list[np.ndarray]]:
        stopwatch = Stopwatch()
        encoded = list(self._encoder.encode_papers(list(papers.values())))
        cost = stopwatch.lap().share(len(papers))
        entries = {}
        for key, (whole, sentences) in zip(papers, encoded, strict=True):
            entries[key] = [whole, sentences.astype(SENTENCE_DTYPE)]
            self._cache.put(key, entries[key], cost)
        self.n_encoded += len(papers)
        return entries

    @cached_property
    def _encoder(self) -> "SentenceEncoder":
        from citelens.embedding.encoder import SentenceEncoder

        return SentenceEncoder(*self._arguments)
