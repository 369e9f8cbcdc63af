"""Cut an answer of `Lens` down to one short page, since an agent pays for every word that it reads."""

from typing import Any

import pandas as pd

from citelens.query.forecast_text import forecast_lines
from citelens.query.formats import Record, records

MAX_AUTHORS = 3
MAX_TEXT_CHARS = 300
_NUMBERS = ("score", "relevance", "probability")
_TEXTS = ("why", "sentence", "passage", "evidence")


def page_of(table: pd.DataFrame, page: int, size: int) -> dict[str, Any]:
    """Return the answer's heading and the papers of one page, counted from 1, and the next page's number."""
    end = page * size
    answer = {
        "about": table.attrs["about"],
        "papers": list(map(_brief, records(table.iloc[end - size : end]))),
    }
    if len(table) > end:
        answer["next_page"] = page + 1
    if faults := table.attrs.get("faults"):
        answer["errors"] = faults
    return answer


def _brief(paper: Record) -> Record:
    """Return what identifies the paper and why it is listed, without the fields that are missing."""
    authors = list(paper["authors"][:MAX_AUTHORS])
    if len(paper["authors"]) > MAX_AUTHORS:
        authors.append("et al.")
    brief = {
        "id": paper["paper_id"],
        "title": paper["title"][:MAX_TEXT_CHARS],
        "authors": "; ".join(authors)[:MAX_TEXT_CHARS],
        "date": paper["month"] or paper["year"],
        "url": paper["url"],
    }
    brief |= {name: round(paper[name], 3) for name in _NUMBERS if paper.get(name) is not None}
    brief |= {name: paper[name][:MAX_TEXT_CHARS] for name in _TEXTS if paper.get(name)}
    if "reasons" in paper and paper["score"] is not None:
        brief["forecast"] = forecast_lines(paper)
    return {name: value for name, value in brief.items() if value not in (None, "")}
