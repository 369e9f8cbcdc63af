"""Find the papers that are like a given one, overall or in one facet, for `citelens similar`."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from citelens.errors import CitelensError
from citelens.query.answers import WHY_BY_TEXT, no_known_word, with_about, with_query_columns
from citelens.search.reranker_choice import PAPER

if TYPE_CHECKING:
    from citelens.query.lens import Lens, Name


def similar(
    lens: "Lens", paper: "Name", same: str | None, different: str | None, text_only: bool, top: int
) -> pd.DataFrame:
    """Return the papers most like this one: overall, or in the facet `same` and not in `different`."""
    if same and same == different:
        raise CitelensError(f"Papers cannot be both alike and unlike in {same}. Name two facets.")
    query = lens.query_paper(paper)
    query_rows = np.array([query.row])
    if query.parsed_file:
        features = lens.index.external_features(query.parsed_file.texts(masked=True)[0], [])
    else:
        features = lens.index.paper_features.take(query_rows)
    if not features.whole.nnz:
        raise no_known_word(lens.results_store, f"'{query.title}'")

    must_use_text = bool(same or different or text_only or query.parsed_file)
    rerank = not must_use_text and lens.index.reranks(PAPER)
    if rerank:
        rows, scores = lens.index.recommend_citations(
            query_rows, None, [""], [""], query.row, top, rerank=True
        )[0]
        about = f"Papers like '{query.title}' in text and citations"
    else:
        rows, scores = lens.index.most_similar(features, query.row, same, different, top)
        about = f"Papers like '{query.title}' in {same or 'text'}"
    if different:
        about += f", unlike it in {different}"
    if not must_use_text and not rerank:
        about += f" ({WHY_BY_TEXT})"
    table = lens.index.explain(rows, scores, features, same)
    return with_about(with_query_columns(lens.results_store, table, query), about)
