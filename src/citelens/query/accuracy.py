"""Put into words how accurate an index's forecasts were on papers that their model had not learned from.

rho is the correlation of ranks among papers of the same age, times 100.
"""

from typing import Any

from citelens.query.results_store import ResultsStore

UNTESTED = "The forecasts are untested, because too few papers could be held out."
FALLS_BACK = "The model ranks clearly worse than the number of references, so new papers are ranked by that."
NO_SKILL = "The model has not been shown to rank better than chance, so do not rely on its forecasts."


def accuracy_lines(results_store: ResultsStore) -> list[str]:
    """Return sentences on the forecasts' accuracy and their limits, or on why there are no forecasts."""
    saved = results_store.forecast_summary
    if not results_store.has_forecasts:
        return [f"Citations cannot be forecast. {saved['left_out']}"]
    if "accuracy" not in saved:  # Indexes of the first release hold no test.
        return []
    result = [_result(saved["accuracy"])] if saved["accuracy"] else []
    return [*result, *reliability_warnings(results_store), *saved["notes"]]


def reliability_warnings(results_store: ResultsStore) -> list[str]:
    """Return a sentence if the current model is untested or has failed its test, and else nothing."""
    accuracy = results_store.forecast_summary["accuracy"]
    if accuracy is None:
        return [UNTESTED]
    if accuracy["falls_back"]:
        return [FALLS_BACK]
    return [NO_SKILL] if accuracy["low"] <= 0 else []


def _result(accuracy: dict[str, Any]) -> str:
    """Return a sentence on a stored test, which has the fields of `forecast.accuracy.Accuracy`."""
    result = (
        f"On {accuracy['n_papers']:,} held-out papers {accuracy['held_out']}, the model ranks "
        f"{accuracy['target']} with rho {100 * accuracy['rho']:.1f} "
        f"(95%: {100 * accuracy['low']:.1f} to {100 * accuracy['high']:.1f})"
    )
    if accuracy["baseline_rho"] is None:
        return f"{result}; too few state their number of references for a comparison."
    return f"{result}; the number of references alone has {100 * accuracy['baseline_rho']:.1f}."
