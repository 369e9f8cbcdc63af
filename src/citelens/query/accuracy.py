"""Put into words how accurate an index's forecasts were on papers that their model had not learned from.

rho is the correlation of ranks among papers of the same age, times 100.
"""

from typing import Any

from citelens.query.results_store import ResultsStore

UNTESTED = "The forecasts are untested, because too few papers could be held out."


def accuracy_lines(results_store: ResultsStore) -> list[str]:
    """Return sentences on the forecasts' accuracy and their limits, or on why there are no forecasts."""
    saved = results_store.forecast_summary
    if not results_store.has_forecasts:
        return [f"Citations cannot be forecast. {saved['left_out']}"]
    if "accuracy" not in saved:  # Indexes of the first release hold no test.
        return []
    return [*accuracy_sentences(saved["accuracy"]), *saved["notes"]]


def accuracy_sentences(accuracy: dict[str, Any] | None) -> list[str]:
    """Return sentences on a stored test, which has the fields of `forecast.accuracy.Accuracy`."""
    if accuracy is None:
        return [UNTESTED]
    result = (
        f"On {accuracy['n_papers']:,} held-out papers {accuracy['held_out']}, the model ranks "
        f"{accuracy['target']} with rho {100 * accuracy['rho']:.1f} "
        f"(95%: {100 * accuracy['low']:.1f} to {100 * accuracy['high']:.1f})"
    )
    if accuracy["baseline_rho"] is None:
        sentences = [f"{result}; too few state their number of references for a comparison."]
    else:
        sentences = [f"{result}; the number of references alone has {100 * accuracy['baseline_rho']:.1f}."]
    if accuracy["falls_back"]:
        sentences.append(
            "The model is clearly worse, so new papers are ranked by their number of references."
        )
    elif accuracy["low"] <= 0:
        sentences.append("That is not clearly better than chance, so do not rely on the forecasts.")
    return sentences
