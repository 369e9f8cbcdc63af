"""Find the recent papers that are most like each new one, by the words or the works that they share."""

import numpy as np
from scipy import sparse

from citelens.text.matrices import Matrix, row_blocks, row_slice, top_k_per_row
from citelens.text.tfidf import drop_common_columns, idf, tfidf

N_NEIGHBOURS = 20  # A paper is compared with this many of the most similar earlier papers.
MAX_NEIGHBOUR_AGE = 36  # months
MAX_DOCUMENT_FREQUENCY = 500  # A term or work that more of the candidates have is left out of the cosine.


def nearest_neighbours(new: Matrix, earlier: Matrix, frequency: np.ndarray, ages: np.ndarray) -> Matrix:
    """Return a [new paper, earlier paper] matrix of the TF-IDF cosines of each new paper's neighbours.

    `new` and `earlier` hold the counts of terms or works, and `frequency` their document frequencies. The
    earlier papers are in order of date, and `ages` are theirs, in months.
    """
    n_earlier = len(ages)
    first_candidate = int(np.sum(ages > MAX_NEIGHBOUR_AGE))
    weights = idf(frequency, n_earlier, min_frequency=2)
    queries = tfidf(new, weights)
    columns = np.unique(queries.indices)  # No other column adds to a cosine.
    blocks = row_blocks(row_slice(earlier, first_candidate, n_earlier))
    candidates = sparse.vstack([tfidf(block, weights)[:, columns] for block in blocks], "csr")
    candidates = drop_common_columns(candidates, MAX_DOCUMENT_FREQUENCY)
    nearest = top_k_per_row(queries[:, columns] @ candidates.T.tocsr(), N_NEIGHBOURS)
    shape = (new.shape[0], n_earlier)
    return Matrix((nearest.data, nearest.indices + first_candidate, nearest.indptr), shape)
