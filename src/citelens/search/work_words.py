"""Weigh the words of every work in advance, so that all of a draft's sentences are scored in one product.

The weights are those of BM25F, with the fields and settings of `word_index`. A work outside the corpus has no
abstract, so it is known by its title and by the sentences that cite it.
"""

from collections import Counter
from collections.abc import Sequence
from itertools import chain
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from citelens.corpus.view import OUTSIDE
from citelens.search.terms import hash_terms, terms_of
from citelens.search.word_index import FIELDS, SATURATION
from citelens.text.matrices import Matrix, scale_rows, sum_along, top_k_per_row, with_data

if TYPE_CHECKING:
    from citelens.search.citing_sentences import CitingSentence

MAX_SENTENCES = 100  # A work is known by the latest of its citing sentences, up to this many.
MAX_WORKS_PER_TERM = 1500  # A common term keeps only its best works, which bounds the time of a question.
_PUNCTUATION = "()[]{},;:.\"'“”‘’"


def index_work_words(
    titles: Sequence[str], abstracts: Sequence[str], sentences: Sequence["CitingSentence"]
) -> dict[str, Any]:
    """Return the sorted hashes of the `terms`, their `idf`, and their [term, work] weights without the IDF.

    There is a title for every work, and an abstract for each corpus paper.
    """
    n_works = len(titles)
    sentences = _latest_of_each_work(sentences)
    cited = np.array([sentence.cited for sentence in sentences], int)
    in_sentence = np.array([1 / sentence.n_in_sentence for sentence in sentences])
    in_marker = np.array([1 / sentence.n_in_marker for sentence in sentences])
    # Each field is a [work, piece of text] matrix with its pieces. Only a title is one piece, so has pairs.
    fields = {
        "title": (sparse.identity(n_works, np.float32, "csr"), list(titles)),
        "abstract": _count_chunks(abstracts, np.arange(len(abstracts)), np.ones(len(abstracts)), n_works),
        "citations": _count_chunks([sentence.text for sentence in sentences], cited, in_sentence, n_works),
        "anchors": _count_chunks([sentence.anchor for sentence in sentences], cited, in_marker, n_works),
    }
    pieces = [piece for _, field_pieces in fields.values() for piece in field_pieces]
    terms_by_piece = {piece: terms_of(piece) for piece in dict.fromkeys(pieces)}
    terms = [terms_by_piece[piece] for piece in pieces]
    hashes, columns = np.unique(hash_terms(list(chain.from_iterable(terms))), return_inverse=True)
    starts = np.cumsum([0, *map(len, terms)])
    piece_terms = Matrix((np.ones(len(columns), np.float32), columns, starts), (len(pieces), len(hashes)))

    frequencies = sparse.hstack([_normalized(name, counts) for name, (counts, _) in fields.items()], "csr")
    by_term = (frequencies @ piece_terms).T.tocsr()
    document_frequency = sum_along(with_data(by_term, np.minimum(by_term.data, 1)))
    n_described = np.count_nonzero(np.bincount(by_term.indices))
    weights = with_data(by_term, by_term.data / (by_term.data + SATURATION))
    return {
        "terms": hashes,
        # The last is that of a term which no work has.
        "idf": np.log((n_described + 1) / (np.append(document_frequency, 0) + 0.5)).astype(np.float32),
        "term_weights": top_k_per_row(weights, MAX_WORKS_PER_TERM),
    }


def _latest_of_each_work(sentences: Sequence["CitingSentence"]) -> list["CitingSentence"]:
    counts: Counter[int] = Counter()
    latest = []
    for sentence in sorted(sentences, key=lambda sentence: -sentence.citing):
        counts[sentence.cited] += 1
        if sentence.cited != OUTSIDE and counts[sentence.cited] <= MAX_SENTENCES:
            latest.append(sentence)
    return latest


def _count_chunks(
    texts: Sequence[str], works: np.ndarray, weights: np.ndarray, n_works: int
) -> tuple[Matrix, list[str]]:
    """Split weighted texts at their spaces, and return the [work, chunk] counts with the distinct chunks."""
    split = pc.utf8_split_whitespace(pa.array(texts, pa.large_string()))
    chunks = pc.utf8_trim(pc.utf8_lower(split.flatten()), _PUNCTUATION).dictionary_encode()
    ones = np.ones(len(chunks), np.float32)
    shape = (len(texts), len(chunks.dictionary))
    counts = Matrix((ones, chunks.indices.to_numpy(), split.offsets.to_numpy()), shape)
    shares = Matrix((weights.astype(np.float32), (works, np.arange(len(texts)))), (n_works, len(texts)))
    return shares @ counts, chunks.dictionary.to_pylist()


def _normalized(field: str, counts: Matrix) -> Matrix:
    """Return a field's counts times its weight, and normalised for its length."""
    weight, b = FIELDS[field]
    lengths = sum_along(counts)
    mean_length = lengths[lengths > 0].mean() if lengths.any() else 1
    return scale_rows(counts, weight / (1 - b + b * lengths / mean_length))
