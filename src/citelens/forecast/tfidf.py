"""Ridge regression on TF-IDF of the full text: the baseline that the study lacks."""

from pathlib import Path

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import HashingVectorizer, TfidfTransformer
from sklearn.linear_model import Ridge

from citelens.corpus.pieces import Pieces, write_pieces
from citelens.corpus.view import Corpus
from citelens.forecast.subsets import Subset
from citelens.progress import track

TERMS = 2**22


def count_terms(corpus_folder: Path, ngrams: int, out: Path) -> None:
    """Terms are hashed, so a paper's counts depend on no other paper and serve every month."""
    corpus = Corpus.open(corpus_folder)
    hasher = HashingVectorizer(n_features=TERMS, ngram_range=(1, ngrams), alternate_sign=False, norm=None)
    texts = track(corpus.texts(), "papers counted", len(corpus))
    counts = ((row, hasher.transform(["\n".join(pieces)])) for row, pieces in texts)
    write_pieces(out, ((row, [terms.indices, terms.data]) for row, terms in counts), np.int32)


def forecast(terms: Pieces, subset: Subset, min_papers: int, penalty: float) -> np.ndarray:
    """The vocabulary and its weights come from the training papers alone."""
    train, test = _matrix(terms, subset.train), _matrix(terms, subset.test)
    vocabulary = np.flatnonzero(np.bincount(train.indices) >= min_papers)
    if not len(vocabulary):
        return np.full(len(subset.test), subset.labels.mean())
    weights = TfidfTransformer(sublinear_tf=True)
    ridge = Ridge(penalty, solver="sparse_cg").fit(weights.fit_transform(train[:, vocabulary]), subset.labels)
    return ridge.predict(weights.transform(test[:, vocabulary]))


def _matrix(terms: Pieces, rows: np.ndarray) -> sparse.csr_matrix:
    papers = [terms.whole(row).reshape(2, -1) for row in rows]
    columns, counts = np.concatenate(papers, axis=1)
    starts = np.cumsum([0, *(paper.shape[1] for paper in papers)])
    return sparse.csr_matrix((counts.astype(np.float32), columns, starts), shape=(len(rows), TERMS))
