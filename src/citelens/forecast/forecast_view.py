"""What a forecast for one month may know: the corpus then, without citations to that month's papers.

The citations that a paper gets in its first month are part of its label, so they must not be a feature.
"""

from typing import Literal

import pandas as pd

from citelens.corpus.view import OUTSIDE, Corpus


class _ForecastView(Corpus):
    """A view in which no reference or mention is linked to a paper of the view's last month."""

    def bibliographies(self, *columns: str) -> pd.DataFrame:
        return self._unlink_new_papers(super().bibliographies(*columns))

    def references(self) -> pd.DataFrame:
        links = self._unlink_new_papers(super().references())
        return links[links.cited != OUTSIDE]

    def mentions(self, having: Literal["cited_id", "enumeration"]) -> pd.DataFrame:
        mentions = self._unlink_new_papers(super().mentions(having))
        return (
            mentions[mentions.cited != OUTSIDE].reset_index(drop=True) if having == "cited_id" else mentions
        )

    def _unlink_new_papers(self, links: pd.DataFrame) -> pd.DataFrame:
        return links.assign(cited=links.cited.where(links.cited < n_earlier_papers(self), OUTSIDE))


def n_earlier_papers(view: Corpus) -> int:
    """Return how many papers are from before the view's last month. They have the first rows."""
    return int((view.papers.known < view.until).sum())


def forecast_view(corpus: Corpus, month: int) -> Corpus:
    """Return the corpus as a forecast for the papers of this month may see it."""
    view = corpus.as_of(month)
    return _ForecastView(
        view.folder, view.until, view.papers, view.citations[view.citations.cited < n_earlier_papers(view)]
    )
