"""The report's tables and figures for enumerated co-citation prediction (ECCP).

A query is a sentence that cites several papers side by side. A ranker is given the first and must find the
hidden others, and is scored by nDCG. A protocol is a way of choosing the test queries: `sampled` from the
whole corpus, or `later` than all that the rankers know. A facet is objective, method or result.
"""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from citelens.config.facets import DEV_TASK
from citelens.config.grid import format_hyperparameters, read_choice
from citelens.config.methods import Method
from citelens.io import store
from citelens.plugins import Ranker
from citelens.report.bootstrap import grouped_means, interval
from citelens.report.groups import grouped
from citelens.report.leak_checks import leak_check_notes
from citelens.report.plots import Plot, ndcg_by_facet
from citelens.report.tables import Record, Table
from citelens.similarity.facets import FACETS, UNMATCHED, facet_of
from citelens.similarity.labels import read_headings
from citelens.similarity.ranking import RANKING_LENGTH, ndcg

# The columns of eccp.csv. `best_ratio` is the nDCG of the protocol's best ranker over this one's.
COLUMNS = ["protocol", "method", "queries", "ndcg", "ndcg_sd", "ndcg_low", "ndcg_high", "ndcg_published"]
COLUMNS += ["best_ratio", "best_ratio_low", "best_ratio_high", "citation_trained_encoder"]
CITATION_TRAINED_MARK = "*"  # It follows the name of a ranker whose encoder was trained on citation pairs.
CITATION_TRAINED_NOTE = (
    f"A ranker marked {CITATION_TRAINED_MARK} uses a pretrained encoder, which may have seen the hidden "
    "citations: the default, all-MiniLM-L6-v2, was trained on citation pairs."
)
MIN_NDCG = 1e-9  # It stands in for 0 in a ratio.
PLOTTED_RANKERS = 4  # The figure by facet shows so many of the best.


def measure(rankings: pd.DataFrame, published: Mapping[str, Mapping[str, float]]) -> list[Record]:
    """Return a record of figures for each protocol and ranker. `published` is by ranker and protocol.

    The bootstrap resamples citing papers and not queries, since one paper's queries are not independent.
    """
    records: list[Record] = []
    distributions = {}
    for (protocol, method), queries in rankings.groupby(["protocol", "method"], sort=False):
        scores = ndcg(queries.ranked_ids, queries.hidden_ids)
        means = grouped_means(scores, queries.citing_id)
        low, high = interval(means)
        records.append(
            {
                "protocol": protocol,
                "method": method,
                "queries": len(scores),
                "ndcg": scores.mean(),
                "ndcg_sd": means.std(),
                "ndcg_low": low,
                "ndcg_high": high,
                "ndcg_published": published.get(method, {}).get(protocol),
            }
        )
        distributions[protocol, method] = means.clip(min=MIN_NDCG)
    for record in records:
        protocol = record["protocol"]
        same_protocol = [other for other in records if other["protocol"] == protocol]
        best = max(same_protocol, key=lambda other: other["ndcg"])
        low, high = interval(
            distributions[protocol, best["method"]] / distributions[protocol, record["method"]]
        )
        ratio = max(best["ndcg"], MIN_NDCG) / max(record["ndcg"], MIN_NDCG)
        record |= {"best_ratio": ratio, "best_ratio_low": low, "best_ratio_high": high}
    return records


def report(
    folder: Path, corpus: str, display_name: str, rankers: Mapping[str, Method[Ranker]]
) -> tuple[list[Record], list[Table]]:
    """Return the records for eccp.csv and the tables, from a corpus's `eccp` folder."""
    plans = json.loads((folder / "plan.json").read_text())
    protocols_run = [protocol for protocol, plan in plans.items() if not plan["left_out"]]
    records = []
    if protocols_run:
        published = {name: ranker.entry.published.get(corpus, {}) for name, ranker in rankers.items()}
        records = measure(pd.read_parquet(folder / "rankings.parquet"), published)
    for record in records:
        entry = rankers[record["method"]].entry
        lacked_encoder = entry.sentence_vectors and bool(_why_no_encoder(folder))
        record["citation_trained_encoder"] = entry.citation_trained_encoder and not lacked_encoder

    tables = []
    for protocol, plan in plans.items():
        title = f"Co-citation, {protocol} queries: {display_name}"
        if plan["left_out"]:
            tables.append(Table(title, notes=[f"Left out. {plan['left_out']}"]))
        else:
            protocol_records = [record for record in records if record["protocol"] == protocol]
            notes = _notes(folder, protocol, plan, rankers) + _encoder_notes(
                folder, protocol_records, rankers
            )
            tables.append(_ndcg_table(title, grouped(protocol_records, rankers, "ndcg"), notes))
    uses_classifiers = any(ranker.entry.vectors == "facets.npz" for ranker in rankers.values())
    if protocols_run and uses_classifiers:
        tables.append(_classifier_table(folder, protocols_run, display_name))
    return records, tables


def _ndcg_table(title: str, records: list[tuple[str, Record]], notes: list[str]) -> Table:
    """Return one protocol's table, with a column of published figures if there are any."""
    has_published = any(record["ndcg_published"] is not None for _, record in records)
    header = ["Ranker", f"nDCG@{RANKING_LENGTH}", "Interval", "The best over this one"]
    if has_published:
        header.append("Published")
    rows = []
    for _, record in records:
        ratio = "{best_ratio:.2f}x ({best_ratio_low:.2f} to {best_ratio_high:.2f})".format(**record)
        row = [
            record["method"] + (CITATION_TRAINED_MARK if record["citation_trained_encoder"] else ""),
            "{ndcg:.3f} ± {ndcg_sd:.3f}".format(**record),
            "{ndcg_low:.3f} to {ndcg_high:.3f}".format(**record),
            ratio if record["best_ratio"] > 1 else "",
        ]
        if has_published:
            row.append(str(record["ndcg_published"] or ""))
        rows.append(row)
    return Table(title, header, rows, notes, groups=[group for group, _ in records])


def _notes(
    folder: Path, protocol: str, plan: dict[str, Any], rankers: Mapping[str, Method[Ranker]]
) -> list[str]:
    """Return the notes on what a protocol's rankers knew, their leak checks and their hyperparameters."""
    if plan["known_until"]:
        knowledge = f"Rankers know nothing after {plan['known_until']}."
    else:
        knowledge = "Their hidden links are removed from the graph."
    notes = [
        f"{plan['test']:,} queries. {knowledge} "
        "The deviation and the 95% intervals are a bootstrap over citing papers, paired for the ratio.",
        "A query is a sentence that cites several papers side by side. A ranker gets the first, and must "
        f"find the others. nDCG@{RANKING_LENGTH} is 1 if they lead its list, falls as they come later, and "
        f"is 0 if none is among its first {RANKING_LENGTH}.",
    ]
    notes += leak_check_notes(rankers, folder / protocol)
    for name, ranker in rankers.items():
        if ranker.is_tuned:
            chosen = format_hyperparameters(
                read_choice(folder / DEV_TASK[protocol] / "grid" / f"{name}.json")
            )
            notes.append(f"Chosen for {name} on {plan['dev']:,} development queries: {chosen}.")
    return notes


def _encoder_notes(folder: Path, records: list[Record], rankers: Mapping[str, Method[Ranker]]) -> list[str]:
    """Return the notes that explain the marked rows, and what the rankers did without an encoder."""
    notes = []
    if any(record["citation_trained_encoder"] for record in records):
        notes.append(CITATION_TRAINED_NOTE)
    scored = {record["method"] for record in records}
    for name, ranker in rankers.items():
        if ranker.entry.sentence_vectors and (reason := _why_no_encoder(folder)):
            outcome = "ran without a sentence encoder" if name in scored else "is left out"
            notes.append(f"{name} {outcome}, because {reason}.")
    return notes


def _why_no_encoder(folder: Path) -> str:
    """Return why the corpus of this `eccp` folder has no sentence vectors, or "" if it has them."""
    return store.load(folder.parent / "vectors")["missing"]


def _classifier_table(folder: Path, protocols: list[str], display_name: str) -> Table:
    """Return the accuracy of the classifiers that give a facet to each section and each citation context."""
    rows = []
    for protocol in protocols:
        for name, result in json.loads((folder / protocol / "classifiers.json").read_text()).items():
            examples = " / ".join(f"{count:,}" for count in result["examples"])
            shares = ["" if result[key] is None else f"{result[key]:.1%}" for key in ("accuracy", "majority")]
            rows.append([f"{name}, {protocol}", result["labels"], examples, *shares])
    header = ["Classifier", "Labels", "Objective / method / result", "Accuracy", "Majority"]
    note = "Accuracy is cross-validated against the labels named. Majority always gives the commonest facet."
    return Table(f"Facet classifiers: {display_name}", header, rows, [note], numeric=False)


def figures(folder: Path, headings: Path) -> list[Plot]:
    """Return a figure for each protocol: the best rankers' nDCG, by the facet of the query's section.

    `headings` is the file that gives the facet of each known section heading.
    """
    rankings = pd.read_parquet(folder / "rankings.parquet")
    heading_table = read_headings(headings)
    facet_names = [*FACETS, "other"]
    rankings["ndcg"] = ndcg(rankings.ranked_ids, rankings.hidden_ids)
    rankings["facet"] = [facet_of(heading, heading_table) for heading in rankings.heading]
    rankings["facet"] = rankings.facet.replace(UNMATCHED, facet_names.index("other"))
    plots = []
    for protocol, queries in rankings.groupby("protocol", sort=False):
        best_rankers = queries.groupby("method").ndcg.mean().nlargest(PLOTTED_RANKERS).index
        means = queries.pivot_table("ndcg", "facet", "method")[best_rankers]
        n_queries = queries[queries.method == best_rankers[0]].facet.value_counts()
        means.index = [f"{facet_names[facet]} ({n_queries[facet]})" for facet in means.index]
        plots.append(ndcg_by_facet(means, protocol))
    return plots
