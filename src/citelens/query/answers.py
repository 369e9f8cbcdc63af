"""Define what the questions' modules share: the paper that is asked about, and an answer's heading."""

from typing import TYPE_CHECKING, NamedTuple

import pandas as pd

from citelens.errors import CitelensError
from citelens.query.results_store import ResultsStore

if TYPE_CHECKING:
    from citelens.query.external_papers import ExternalPapers

DEFAULT_TOP = 10
NOT_IN_CORPUS = -1  # This stands in for the row of a file that the corpus has no copy of.
NOTHING_SUGGESTED = "Nothing is suggested"  # The heading of an answer that abstains starts with this.
WHY_BY_TEXT = "citations have not been shown to rank better in this corpus"


class QueryPaper(NamedTuple):
    """This is the paper that a question is about. It may be in the corpus, come from a file, or both."""

    row: int
    title: str
    parsed_file: "ExternalPapers | None"


def with_about(table: pd.DataFrame, about: str, score_name: str = "") -> pd.DataFrame:
    """Set the heading that says what an answer holds, and the name that people see for its `score`."""
    table.attrs |= {"about": about, "score_name": score_name}
    return table


def ranking_score_name(rerank: bool) -> str:
    """Return what the score is: the reranker's probability among its candidates, or a mean of cosines."""
    return "Probability" if rerank else "Similarity"


def with_ranking_note(about: str, rerank: bool) -> str:
    """Add to a heading that the papers are ranked by text, unless the reranker was used."""
    return about if rerank else f"{about}, by text ({WHY_BY_TEXT})"


def with_query_columns(results_store: ResultsStore, table: pd.DataFrame, query: QueryPaper) -> pd.DataFrame:
    """Add the id and title of the paper that was answered for: the corpus's, or else the file's."""
    if query.parsed_file and query.row == NOT_IN_CORPUS:
        paper = query.parsed_file.papers.iloc[0]
    else:
        paper = results_store.papers.iloc[query.row]
    return table.assign(query_id=paper.paper_id, query_title=paper.title)


def no_known_word(results_store: ResultsStore, subject: str) -> CitelensError:
    """Return the error for a query that has no word of the index's vocabulary."""
    return CitelensError(
        f"No word of {subject} is shared by enough papers of {results_store.name} to compare them. "
        "Check what was read with `citelens parse`, or add papers in its language and field."
    )
