"""Forecasts for papers from outside the corpus, by the model of the month in which each appears."""

import numpy as np
import pandas as pd

from citelens.answers.digest import with_forecasts
from citelens.answers.holdings import Holdings, present
from citelens.answers.visitors import Visitors
from citelens.corpus.pieces import BODY
from citelens.errors import CitelensError
from citelens.forecast.fused.design import NGRAMS, design, familiarity
from citelens.forecast.fused.history import Past
from citelens.forecast.fused.model import Model
from citelens.forecast.fused.traits import Traits, describe
from citelens.forecast.terms import Text
from citelens.forecast.vocabulary import Vocabulary
from citelens.months import format_month, parse_month

LATE_MONTHS = 6
OLD_YEARS = 3  # from the newest reference


def score_visitors(holdings: Holdings, visitors: Visitors, month: int | None) -> pd.DataFrame:
    saved = holdings.forecast
    models = np.array(saved["models"])
    if month is not None and month not in models:
        span = f"{format_month(models[0])} to {format_month(models[-1])}"
        raise CitelensError(
            f"There is no model of {format_month(month)}. Choose a month with papers, from {span}."
        )
    dates = [
        own if twin is None else holdings.papers.month.iloc[twin]
        for own, twin in zip(visitors.papers.month, visitors.twins, strict=True)
    ]
    stated = [parse_month(date) if isinstance(date, str) else None for date in dates]
    wanted = [month or own or models[-1] for own in stated]
    months = models[np.minimum(np.searchsorted(models, wanted), len(models) - 1)]
    pieces, references = visitors.pieces(masked=False), visitors.references(months.tolist())
    texts, known = [*map(Text.of, pieces)], Traits._make(map(saved.get, Traits._fields))
    vocabulary, tables = Vocabulary(saved["vocabulary"]), []
    for own in np.unique(months).tolist():
        (places,) = np.nonzero(months == own)
        listed = references[references.citing.isin(places)]
        listed = listed.assign(citing=np.searchsorted(places, listed.citing))
        read, model = [texts[i] for i in places], Model.of(holdings.part(f"forecast/{format_month(own)}"))
        traits = describe(
            visitors.papers.iloc[places].assign(known=own), listed, read, holdings.corpus, known
        )
        made = design(
            Past(holdings.corpus, known, own), traits, vocabulary.count(read, NGRAMS), model.term_holders
        )
        readings = _readings(holdings, [pieces[i] for i in places]) if own == models[-1] else np.nan
        table = model.forecast(made, read, [pieces[i][BODY::2] for i in places], vocabulary, readings)
        tables.append(
            table.assign(month=own, strange=familiarity(made, read) < saved["strange_below"]).set_axis(places)
        )
    table = pd.concat(tables).sort_index()
    newest = references.groupby("citing").year.quantile(0.9).reindex(table.index)
    warnings = [
        _lacks(pieces[i], visitors.papers.authors[i], i in set(references.citing), table.strange[i])
        + _distance(months[i], None if month else stated[i], newest[i])
        + ["The encoder of that month is not kept, so its part is left out."]
        * bool(saved["encoder"] and months[i] < models[-1])
        for i in table.index
    ]
    return with_forecasts(present(visitors.papers), table.drop(columns="strange"), saved["counted"]).assign(
        warnings=warnings
    )


def _readings(holdings: Holdings, papers: list[list[str]]) -> np.ndarray | float:
    if not (method := holdings.forecast["encoder"]):
        return np.nan
    from citelens.forecast.neural.current import read_papers  # it loads torch

    return read_papers(holdings.snapshot.root / "encoders" / method, holdings.results / "checkpoints", papers)


def _lacks(pieces: list[str], authors: list[str], has_references: bool, strange: bool) -> list[str]:
    found = {
        "Its wording is far from the corpus's field, so the forecast means little.": strange,
        "No sections were found, so it is judged by its title and abstract.": len(pieces) <= BODY,
        "No references were found, which lowers the forecast.": not has_references,
        "No authors were found, so they count as average.": not len(authors),
    }
    return [warning for warning, holds in found.items() if holds]


def _distance(month: int, stated: int | None, cites_until: float) -> list[str]:
    year, as_if = month // 12, f"It is scored as if it appeared in {format_month(month)}"
    if (stated or month) > month + LATE_MONTHS or cites_until > year:
        return [
            f"It is well after the corpus's time. {as_if}, without its newer references. Extend the corpus."
        ]
    if (stated or month) < month - 1 or (not stated and cites_until <= year - OLD_YEARS):
        return [f"It seems to be from well before the model's time. {as_if}, when its references were old."]
    return []
