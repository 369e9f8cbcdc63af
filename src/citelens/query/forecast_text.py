"""Put a forecast and its reasons into words, for the terminal and the text formats.

A forecast is one row of an answer, as a dict with None for what is missing. Only `score` and `reasons` are
always there: a model that cannot be calibrated gives no counts, and a draft has no citations so far.
"""

import math
from typing import Any

Record = dict[str, Any]
DEFAULT_REASONS = 3  # This many of a forecast's largest reasons are shown.
MAX_HEADING_CHARS = 60


def format_reasons(reasons: list[Record], limit: int = DEFAULT_REASONS, details: bool = False) -> list[str]:
    """Return a forecast's first reasons as phrases, such as "x1.18 the section 'Model'".

    With `details`, each is followed by the authors, works or words behind it.
    """
    phrases = []
    for reason in reasons[:limit]:
        # Features have no section number, and number 0 is the title and abstract.
        if reason["section"]:
            name = f"the section '{reason['name'][:MAX_HEADING_CHARS]}'"
        else:
            name = reason["name"].lower()
        if details and reason.get("details"):
            name += f": {', '.join(reason['details'])}"
        phrases.append(f"x{reason['factor']:.2f} {name}")
    return phrases


def format_product(paper: Record, limit: int = DEFAULT_REASONS) -> list[str]:
    """Return the baseline, the largest reasons and one factor for the rest, whose product is the forecast."""
    phrases = format_reasons(paper["reasons"], limit, details=True)
    if rest := paper["reasons"][limit:]:
        phrases.append(f"x{math.prod(reason['factor'] for reason in rest):.2f} everything else")
    if paper.get("baseline") is not None:
        phrases.insert(0, f"{paper['baseline']:.2f} citations for an average paper")
    return phrases


def format_forecast(paper: Record) -> str:
    """Return a paper's first-day forecast in one line of words."""
    if paper.get("expected") is None:
        phrases = [f"score {paper['score']:.2f}, which ranks papers but is no count of citations"]
    else:
        phrases = [f"{paper['expected']:.1f} citations expected{_interval(paper['low'], paper['high'])}"]
    if paper.get("top_chance") is not None:
        phrases.append(f"{paper['top_chance']:.0%} chance of the month's top tenth")
    return "; ".join([*phrases, *_standing(paper.get("percentile"))])


def format_without_authors(paper: Record) -> str | None:
    """Return the forecast without the authors' record, or None if there is none or the record has no part."""
    score, expected = paper.get("score_without_authors"), paper.get("expected_without_authors")
    if score == paper["score"] or (score is None and expected is None):
        return None
    figure = f"score {score:.2f}" if expected is None else f"{expected:.1f} citations expected"
    return "; ".join([figure, *_standing(paper.get("percentile_without_authors"))])


def format_later(paper: Record) -> list[tuple[str, str]]:
    """Return a label and a text for each thing that is known of the paper since its first day."""
    lines = []
    if paper.get("observed") is not None:
        lines.append(("What happened", _outcome(paper)))
    elif paper.get("citations_so_far") is not None:
        text = f"{_citations(paper['citations_so_far'])} so far"
        if paper.get("updated_expected") is not None:
            interval = _interval(paper["updated_low"], paper["updated_high"])
            text += f"; {paper['updated_expected']:.1f} expected in its first year{interval}"
            text += f", so {paper['expected_to_come']:.1f} still to come"
        month = paper["updated_as_of"]
        lines.append(("Updated" if month == paper.get("as_of") else f"As of {month}", text))
    if paper.get("cited_by") not in (None, paper.get("citations_so_far")):
        counted = f", as counted in {paper['cited_by_date'][:7]}" if paper.get("cited_by_date") else ""
        lines.append(("Total", f"{_citations(paper['cited_by'])} in all{counted}"))
    return lines


def forecast_lines(paper: Record) -> list[str]:
    """Return all that Markdown and Atom say of a forecast, a line for each part."""
    lines = [format_forecast(paper), "; ".join(format_product(paper))]
    if without_authors := format_without_authors(paper):
        lines.append(f"Without the authors' record: {without_authors}")
    lines += [f"{label}: {text}" for label, text in format_later(paper)]
    return [line for line in [*lines, *(paper.get("warnings") or [])] if line]


def _outcome(paper: Record) -> str:
    """Return the citations of a first year that is over, and where they lie in the forecast's interval."""
    text = f"{_citations(paper['observed'])} in its first year"
    if paper.get("low") is None:
        return text
    if paper["observed"] < paper["low"]:
        return f"{text}, below the forecast's interval"
    if paper["observed"] > paper["high"]:
        return f"{text}, above the forecast's interval"
    return f"{text}, inside the forecast's interval"


def _citations(count: float) -> str:
    return "1 citation" if count == 1 else f"{count:,.0f} citations"


def _interval(low: float | None, high: float | None) -> str:
    return "" if low is None else f" (80%: {low:.0f} to {high:.0f})"


def _standing(percentile: float | None) -> list[str]:
    return [] if percentile is None else [f"above {int(percentile)}% of recent papers"]
