"""Encode a corpus's papers, and store their vectors beside the model that made them.

The folder holds `papers`, the [row, width] unit vectors of the titles with their abstracts, and the model in
`model`. If there was no model, it holds only the reason, under `missing`. A paper's vector depends on no
other paper, so the vectors of a whole corpus can serve any earlier view of it.
"""

from collections.abc import Sequence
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
from citelens.text.parts import ABSTRACT, BODY

if TYPE_CHECKING:
    from citelens.embedding.encoder import SentenceEncoder

MODEL_FOLDER = "model"
OPENING_CHARS = 1200  # This much of the body, about as long as an abstract, stands in for a missing one.


def abstract_or_opening(parts: Sequence[str]) -> str:
    """Return a paper's abstract, or else the start of its body. `parts` are as `Corpus.texts` gives them."""
    if parts[ABSTRACT].strip():
        return parts[ABSTRACT]
    return " ".join(text[:OPENING_CHARS] for text in parts[BODY + 1 :: 2]).strip()[:OPENING_CHARS]


def paper_text(title: str, abstract: str) -> str:
    """Return the text that is encoded for a paper."""
    return ". ".join(filter(None, [title.strip().rstrip("."), abstract.strip()]))


def paper_vectors(encoder: "SentenceEncoder", titles: Sequence[str], abstracts: Sequence[str]) -> np.ndarray:
    """Return the [paper, width] unit vectors of at least one paper."""
    texts = [paper_text(title, abstract) for title, abstract in zip(titles, abstracts, strict=True)]
    return np.stack([encoded.vector for encoded in encoder.encode(texts, encoder.description.paper_prefix)])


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
    texts = _paper_texts(corpus)
    usage = (description.fingerprint, description.pooling, description.max_tokens, description.paper_prefix)
    keys = {text: cache_key("encode_papers", usage, text) for text in texts}
    vectors = {text: entry[0] for text, key in keys.items() if (entry := cache.get(key))}
    new = [text for text in keys if text not in vectors]
    if new:
        from citelens.embedding.encoder import SentenceEncoder

        encoder, stopwatch = SentenceEncoder(model, threads, device), Stopwatch()
        encodings = track(encoder.encode(new, description.paper_prefix), "papers encoded", len(new))
        for text, encoded in zip(new, encodings, strict=True):
            vectors[text] = encoded.vector
            cache.put(keys[text], [encoded.vector], stopwatch.lap())
    log.info("%d of %d papers were new", len(new), len(texts))
    store.save(out, contents | {"papers": np.stack([vectors[text] for text in texts])})
    link_tree(model, out / MODEL_FOLDER)


def load_paper_vectors(folder: Path) -> np.ndarray | None:
    """Return the [row, width] unit vectors that `encode_papers` wrote, or None if it had no model."""
    return store.load(folder).get("papers")


def _paper_texts(corpus: Corpus) -> list[str]:
    """Return the text to encode for each row. The bodies are read only if an abstract is missing."""
    papers = corpus.details("title", "abstract")
    abstracts = papers.abstract.tolist()
    if not all(map(str.strip, abstracts)):
        for row, parts in corpus.texts():
            abstracts[row] = abstract_or_opening(parts)
    return [paper_text(title, abstract) for title, abstract in zip(papers.title, abstracts, strict=True)]
