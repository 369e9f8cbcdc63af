"""Say in words what each study found in this run, and which differences are within noise.

A difference is within noise if its paired 95% bootstrap interval includes no difference at all.
"""

from collections.abc import Callable, Mapping
from typing import Any

from citelens.config.methods import Method
from citelens.report.forecast import method_label
from citelens.report.groups import BASELINES, PUBLISHED, group_of
from citelens.report.tables import Record

_BEST_OF = {PUBLISHED: "The best of the study's methods", BASELINES: "The best plain baseline"}


def forecast_conclusion(records: list[Record], methods: Mapping[str, Method[Any]]) -> str:
    """Return a paragraph on the forecasters' ranking by Spearman's rho."""
    best, *others = sorted(records, key=lambda record: -record["rho"])
    sentences = [
        f"{method_label(best)} ranks new papers best by their first-year citations, with a rank correlation "
        f"of {best['rho']:.1f} out of 100 ({best['rho_low']:.1f} to {best['rho_high']:.1f}) on "
        f"{best['papers']:,} test papers."
    ]
    if best["rho_low"] <= 0:
        sentences.append("That cannot be told from guessing.")
    sentences += _comparisons(others, methods, "{rho:.1f}", lambda record: record["rho_behind_low"] <= 0)
    if any(record["seeds"] == 1 and methods[record["method"]].entry.seeded for record in records):
        sentences.append(
            "The neural methods ran with one seed, so the noise of their training is not counted."
        )
    return " ".join(sentences)


def eccp_conclusion(records: list[Record], methods: Mapping[str, Method[Any]]) -> str:
    """Return a paragraph on the rankers' order by nDCG, from the records of one protocol."""
    best, *others = sorted(records, key=lambda record: -record["ndcg"])
    queries = "from the whole corpus" if best["protocol"] == "sampled" else "from papers later than it knows"
    sentences = [
        f"{best['method']} is best at finding the papers that a sentence cites together, with an nDCG of "
        f"{best['ndcg']:.3f} out of 1 ({best['ndcg_low']:.3f} to {best['ndcg_high']:.3f}) on "
        f"{best['queries']:,} sentences {queries}."
    ]
    if best["citation_trained_encoder"]:
        sentences.append("Its encoder was trained on citations, and may have seen some of the answers.")
    sentences += _comparisons(others, methods, "{ndcg:.3f}", lambda record: record["best_ratio_low"] <= 1)
    return " ".join(sentences)


def _comparisons(
    others: list[Record],
    methods: Mapping[str, Method[Any]],
    score_format: str,
    is_within_noise: Callable[[Record], bool],
) -> list[str]:
    """Return sentences that compare the best method with the `others`, which are ordered by score."""
    sentences = []
    for group, subject in _BEST_OF.items():
        if record := next((r for r in others if group_of(methods[r["method"]].entry) == group), None):
            sentences.append(
                f"{subject} behind it is {record['method']}, with {score_format.format(**record)}."
            )
    if close := [record["method"] for record in others if is_within_noise(record)]:
        rest = " Its lead over the others is not." if len(close) < len(others) else ""
        sentences.append(f"Its lead over {_listed(close)} is within noise.{rest}")
    elif others:
        sentences.append("Its lead over every other method is larger than the noise.")
    return sentences


def _listed(names: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
