"""The co-citation tables: nDCG per protocol, and the two classifiers behind the facet rankers."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from citelens.config.facets import DEV_TASK
from citelens.config.grid import format_hyperparameters, read_choice
from citelens.config.methods import Method
from citelens.plugins import Ranker
from citelens.report.bootstrap import grouped_means, interval
from citelens.report.leak_checks import leak_check_notes
from citelens.report.plots import Plot, ndcg_by_facet
from citelens.report.tables import Table
from citelens.similarity.facets import FACETS, facet_of
from citelens.similarity.labels import read_headings
from citelens.similarity.ranking import TOP, ndcg

COLUMNS = ["protocol", "method", "queries", "ndcg", "ndcg_sd", "ndcg_low", "ndcg_high", "ndcg_published"]
COLUMNS += ["best_ratio", "best_ratio_low", "best_ratio_high"]  # the best ranker's nDCG over this one's


def measure(rankings: pd.DataFrame, published: Mapping[str, Mapping[str, float]]) -> list[dict[str, Any]]:
    """Citing papers are resampled, not queries: one paper's queries are not independent."""
    records: list[dict[str, Any]] = []
    resampled = {}
    for (protocol, method), queries in rankings.groupby(["protocol", "method"], sort=False):
        gains = ndcg(queries.ranked_ids, queries.hidden_ids)
        means = grouped_means(gains, queries.citing_id)
        theirs = published.get(method, {}).get(protocol)
        values = [protocol, method, len(gains), gains.mean(), means.std(), *interval(means), theirs]
        records.append(dict(zip(COLUMNS, values, strict=False)))
        resampled[protocol, method] = np.maximum(means, 1e-9)
    for record in records:
        protocol = record["protocol"]
        best = max(
            (other for other in records if other["protocol"] == protocol), key=lambda other: other["ndcg"]
        )
        low, high = interval(resampled[protocol, best["method"]] / resampled[protocol, record["method"]])
        ratio = max(best["ndcg"], 1e-9) / max(record["ndcg"], 1e-9)
        record |= {"best_ratio": ratio, "best_ratio_low": low, "best_ratio_high": high}
    return records


def report(
    folder: Path, corpus: str, shown: str, rankers: Mapping[str, Method[Ranker]]
) -> tuple[list[dict[str, Any]], list[Table]]:
    plans = json.loads((folder / "plan.json").read_text())
    run = [protocol for protocol, plan in plans.items() if not plan["left_out"]]
    published = {name: ranker.entry.published.get(corpus, {}) for name, ranker in rankers.items()}
    records = measure(pd.read_parquet(folder / "rankings.parquet"), published) if run else []
    tables = []
    for protocol, plan in plans.items():
        table = Table(f"Co-citation, {protocol} queries: {shown}")
        tables.append(table)
        if plan["left_out"]:
            table.notes = [f"Left out. {plan['left_out']}"]
            continue
        compared = any(protocol in figures for figures in published.values())
        table.header = ["Ranker", f"nDCG@{TOP}", "Interval", "The best is", *["Published"] * compared]
        for r in (record for record in records if record["protocol"] == protocol):
            cells = [f"{r['ndcg']:.3f} ± {r['ndcg_sd']:.3f}", f"{r['ndcg_low']:.3f} to {r['ndcg_high']:.3f}"]
            ratio = "{best_ratio:.2f}x ({best_ratio_low:.2f} to {best_ratio_high:.2f})".format(**r)
            cells.append(ratio * int(r["best_ratio"] > 1))
            table.rows.append([r["method"], *cells, *[str(r["ndcg_published"] or "")] * compared])
        known = f"Rankers know nothing after {plan['known_until']}." if plan["known_until"] else ""
        table.notes = [
            f"{plan['test']:,} queries. {known or 'Their hidden links are removed from the graph.'} "
            "The deviation and the 95% intervals are a bootstrap over citing papers, paired for the ratio."
        ]
        table.notes += leak_check_notes(rankers, folder / protocol)
        for ranker, method in rankers.items():
            if method.is_tuned:
                point = format_hyperparameters(
                    read_choice(folder / DEV_TASK[protocol] / "grid" / f"{ranker}.json")
                )
                table.notes.append(f"Chosen for {ranker} on {plan['dev']:,} development queries: {point}.")
    if run and any(method.entry.vectors == "facets.npz" for method in rankers.values()):
        tables.append(_classifiers(folder, run, shown))
    return records, tables


def figures(folder: Path, headings: Path) -> list[Plot]:
    rankings, table = pd.read_parquet(folder / "rankings.parquet"), read_headings(headings)
    facets = [facet_of(heading, table) for heading in rankings.heading]
    rankings = rankings.assign(
        gain=ndcg(rankings.ranked_ids, rankings.hidden_ids), facet=np.array(facets) % 4
    )
    made = []
    for protocol, own in rankings.groupby("protocol", sort=False):
        best = own.groupby("method").gain.mean().nlargest(4).index
        gains = own.pivot_table("gain", "facet", "method")[best]
        sizes = own[own.method == best[0]].facet.value_counts()
        gains.index = [f"{[*FACETS, 'other'][facet]} ({sizes[facet]})" for facet in gains.index]
        made.append(ndcg_by_facet(gains, protocol))
    return made


def _classifiers(folder: Path, protocols: list[str], shown: str) -> Table:
    header = ["Classifier", "Labels", "Objective / method / result", "Accuracy", "Majority"]
    note = "Accuracy is cross-validated against the labels named. Majority always gives the commonest facet."
    table = Table(f"Facet classifiers: {shown}", header, notes=[note], numeric=False)
    for protocol in protocols:
        for name, own in json.loads((folder / protocol / "classifiers.json").read_text()).items():
            counts = " / ".join(f"{count:,}" for count in own["examples"])
            shares = ["" if own[key] is None else f"{own[key]:.1%}" for key in ("accuracy", "majority")]
            table.rows.append([f"{name}, {protocol}", own["labels"], counts, *shares])
    return table
