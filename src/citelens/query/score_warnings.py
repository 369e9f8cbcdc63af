"""Write the warnings that `citelens score` shows beside a citation forecast that deserves less trust.

Each function returns a list of sentences, which is empty if there is nothing to warn of. Months are integers
(12 * year + month - 1), and the model's month is the one as of which the paper is scored.
"""

from citelens.query.forecast_table import citation_gap
from citelens.query.results_store import ResultsStore
from citelens.text.months import format_month
from citelens.text.parts import BODY

MAX_MONTHS_LATE = 6  # A paper may be this many months later than the model without a warning.
OLD_REFERENCE_YEARS = 3  # An undated paper seems old if its newest references are this many years old.


def content_warnings(
    parts: list[str], authors: list[str], is_out_of_domain: bool, reads_body: bool = True
) -> list[str]:
    """Warn of unfamiliar wording and of what the parser did not find.

    `parts` holds the paper's title and abstract, then each section's heading and text. `reads_body` is
    whether the model has learned from any sections.
    """
    warnings = []
    if is_out_of_domain:
        warnings.append("Its wording is far from the corpus's field, so the forecast means little.")
    if reads_body and len(parts) <= BODY:
        warnings.append("No sections were found, so it is judged by its title and abstract.")
    if len(authors) == 0:
        warnings.append("No authors were found, so they count as average.")
    return warnings


def reference_warnings(n_listed: int, n_usable: int, is_incomplete: bool) -> list[str]:
    """Warn if the references are unknown, or if some were left out because the text never cites them."""
    if not n_listed:
        return ["No references were found, so they count as average."]
    if is_incomplete:
        return ["Only a part of its reference list was found, so its references count as average."]
    n_left_out = n_listed - n_usable
    if not n_left_out:
        return []
    warning = f"{n_left_out} of its {n_listed} references {'is' if n_left_out == 1 else 'are'} left out, "
    warning += "for want of a citation marker in the text."
    if n_left_out > n_usable:
        warning += " If the text does cite them, see with `citelens parse` what was read."
    return [warning]


def later_warnings(asked: int, answered: str | None, is_in_corpus: bool) -> list[str]:
    """Warn if a forecast that was asked for as of a month is as of an earlier one, or if there is none."""
    if not is_in_corpus:
        return ["Its citations are unknown, so this is its first-day forecast. Only corpus papers have any."]
    if answered is None:
        return [f"Its citations up to {format_month(asked)} are unknown, so this is its first-day forecast."]
    if answered < format_month(asked):
        return [f"Citations can be counted only up to {answered}, so the later figures are as of then."]
    return []


def date_warnings(model_month: int, published: int | None, newest_reference_year: float) -> list[str]:
    """Warn if a paper's month, or else the year of its newest references (or NaN), is far from the model."""
    model_year = model_month // 12
    month = published or model_month
    as_if = f"It is scored as if it appeared in {format_month(model_month)}"
    if month > model_month + MAX_MONTHS_LATE or newest_reference_year > model_year:
        return [
            f"It is well after the corpus's time. {as_if}, without its newer references. Extend the corpus."
        ]
    has_old_references = newest_reference_year <= model_year - OLD_REFERENCE_YEARS
    if month < model_month - 1 or (not published and has_old_references):
        return [f"It seems to be from well before the model's time. {as_if}, when its references were old."]
    return []


def citation_gap_warnings(results_store: ResultsStore, model_month: int) -> list[str]:
    """Warn if the corpus's citation data ends well before the model's month."""
    gap = citation_gap(results_store, model_month)
    return [f"Citations are {gap}, so the count is at the level of that time."] if gap else []


def encoder_warnings(results_store: ResultsStore, model_month: int) -> list[str]:
    """Warn if the model takes in a fine-tuned encoder's prediction, but that encoder cannot be run."""
    method = results_store.forecast["encoder"]
    if not method:
        return []
    if model_month < results_store.forecast["models"][-1]:
        return ["The encoder of that month is not saved, so its part is left out."]
    checkpoint = results_store.checkpoint_of(method)
    if not checkpoint.is_dir():
        return [
            f"{checkpoint} is missing, so the encoder's part is left out. Copy it from the original results."
        ]
    return []
