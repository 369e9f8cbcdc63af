"""The report's tables and figures for the citation forecasts.

A forecaster predicts log(c + 1), where c is a paper's first-year citations. The first month of the backtest
is for development. The papers of all later months are pooled and scored, once for each seed. The metrics are
Spearman's rho, the MSE, the MSE after the development month's bias is subtracted (MSE*), and n%@k%: the share
of the top n% by citations that is in the top k% by forecast.
"""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from citelens.config.grid import format_hyperparameters, read_choice
from citelens.forecast.metrics import METRICS, score
from citelens.plugins import Methods
from citelens.report import plots
from citelens.report.bootstrap import bootstrap_distribution, interval
from citelens.report.groups import grouped
from citelens.report.leak_checks import leak_check_notes
from citelens.report.plots import Plot
from citelens.report.reliability import chance_bins, coverage, imputation_errors
from citelens.report.tables import Record, Table

# The columns of forecast.csv. `rho_behind` is the best method's rho minus this one's.
COLUMNS = ["method", "imputation", "papers", "seeds"]
COLUMNS += [metric + suffix for metric in METRICS for suffix in ("", "_sd", "_low", "_high", "_published")]
COLUMNS += ["rho_behind", "rho_behind_low", "rho_behind_high"]
SQUARED_ERRORS = ("mse", "mse_star")  # All other metrics are multiplied by 100, as published.
MIN_UNREVISED = 100  # test papers in version 1, for a table of those alone
METRICS_NOTE = (
    "rho is Spearman's rank correlation between the forecasts and the first-year citations, times 100: 0 is "
    "guessing and 100 a perfect order. MSE is the mean squared error of log(citations + 1), where lower is "
    "better, and MSE* is the same after the development month's bias is subtracted. 5%@25% is the percentage "
    "of the most cited 5% of papers that the forecast puts in its top 25%, and so on."
)
ORACLE_NOTE = (
    "ORACLE: training labels count citations from after the test month (use_full). For ablation only."
)


def measure(predictions: pd.DataFrame, published: Mapping[str, Mapping[str, float]]) -> list[Record]:
    """Return a record with `COLUMNS` for each method. `published` is by method and metric."""
    records, rho_distributions = [], {}
    for method, runs in predictions.groupby("method", sort=False):
        seeds = [run for _, run in runs.sort_values("paper_id").groupby("seed")]
        scores, resampled_scores = zip(*(_score_seed(run) for run in seeds), strict=True)
        record = {
            "method": method,
            "imputation": runs.imputation.iloc[0],
            "papers": int((seeds[0].split == "test").sum()),
            "seeds": len(seeds),
        }
        for metric in METRICS:
            scale = 1 if metric in SQUARED_ERRORS else 100
            by_seed = scale * np.array([seed[metric] for seed in scores])
            distribution = scale * np.mean([seed[metric] for seed in resampled_scores], axis=0)
            record[metric] = by_seed.mean()
            record[f"{metric}_sd"] = by_seed.std(ddof=1) if len(seeds) > 1 else None
            record[f"{metric}_low"], record[f"{metric}_high"] = interval(distribution)
            record[f"{metric}_published"] = published.get(method, {}).get(metric)
            if metric == "rho":
                rho_distributions[method] = distribution
        records.append(record)
    best = max(records, key=lambda record: record["rho"])
    for record in records:
        low, high = interval(rho_distributions[best["method"]] - rho_distributions[record["method"]])
        record |= {"rho_behind": best["rho"] - record["rho"], "rho_behind_low": low, "rho_behind_high": high}
    return records


def _score_seed(run: pd.DataFrame) -> tuple[dict[str, np.ndarray], dict[str, np.ndarray]]:
    """Return each metric of one seed's predictions for the test papers, and its bootstrap distribution."""
    dev, test = run[run.split == "dev"], run[run.split == "test"]
    bias = (dev.prediction - dev.label).mean()
    forecasts, labels = test.prediction.to_numpy(), test.label.to_numpy()

    def all_metrics(drawn: np.ndarray) -> np.ndarray:
        scores = score(forecasts[drawn], labels[drawn], bias)
        return np.stack([scores[metric] for metric in METRICS])

    distributions = bootstrap_distribution(all_metrics, len(test))  # [metric, resample]
    return score(forecasts, labels, bias), dict(zip(METRICS, distributions, strict=True))


def method_label(record: Record) -> str:
    """Return a record's method, marked if it trained on citations from the future."""
    return f"{record['method']} (oracle)" if _is_oracle(record) else record["method"]


def _is_oracle(record: Record) -> bool:
    return record["imputation"] == "use_full"


def report(
    folder: Path, corpus: str, display_name: str, methods: Methods
) -> tuple[list[Record], list[Table]]:
    """Return the records for forecast.csv and the tables, from a corpus's `forecast` folder."""
    title = f"Citation forecasts: {display_name}"
    plan = json.loads((folder / "plan.json").read_text())
    if plan["left_out"]:
        return [], [Table(title, notes=[f"Left out. {plan['left_out']}"])]
    predictions = pd.read_parquet(folder / "predictions.parquet")
    published = {name: method.entry.published.get(corpus, {}) for name, method in methods.forecasters.items()}
    records = measure(predictions, published)

    tables = [
        _metric_table(
            title,
            grouped(records, methods.forecasters, "rho"),
            _notes(folder, plan["subsets"], records, methods),
        )
    ]
    if "top_chance" in predictions:
        tables.append(coverage(predictions[predictions.split == "test"], display_name))
    optional_tables = [
        _unrevised_table(folder.parent / "corpus", predictions, display_name),
        _hyperparameter_table(folder, methods, display_name),
    ]
    return records, tables + [table for table in optional_tables if table]


def _metric_table(title: str, records: list[tuple[str, Record]], notes: list[str]) -> Table:
    """Return the main table: a row for each method, and below it the published figures if there are any."""
    rows: list[list[str]] = []
    groups: list[str] = []
    for group, record in records:
        rho, *others = (_format_mean_and_deviation(record, metric) for metric in METRICS)
        behind = ""
        if record["rho_behind"]:
            behind = "{rho_behind:.1f} ({rho_behind_low:.1f} to {rho_behind_high:.1f})".format(**record)
        rows.append([method_label(record), rho, _format_rho_interval(record), behind, *others])
        if record["rho_published"] is not None:
            rho, *others = (_format_metric(record[f"{metric}_published"], metric) for metric in METRICS)
            rows.append([f"{record['method']}, published", rho, "", "", *others])
        groups += [group] * (len(rows) - len(groups))
    top_share_metrics = [metric for metric in METRICS if "@" in metric]
    header = ["Method", "rho", "Interval", "Behind the best", "MSE", "MSE*", *top_share_metrics]
    return Table(title, header, rows, notes, groups=groups)


def _notes(folder: Path, subsets: list[dict[str, Any]], records: list[Record], methods: Methods) -> list[str]:
    """Return the notes under the main table. Each of `subsets` gives a month and its numbers of papers."""
    dev, *test = subsets
    notes = [ORACLE_NOTE] if _is_oracle(records[0]) else []
    notes += [
        f"{records[0]['papers']:,} test papers of {test[0]['month']} to {test[-1]['month']}, pooled; "
        f"the development month is {dev['month']}. A month trains on "
        f"{np.mean([subset['train'] for subset in test]):,.0f} papers on average.",
        METRICS_NOTE,
        "Where a method has several seeds, ± is the standard deviation over them. "
        "Intervals are a 95% bootstrap over papers, paired for the difference; "
        "forecast.csv has one for every metric.",
    ]
    notes += leak_check_notes(methods.forecasters, folder)
    scored = {record["method"] for record in records}
    for name in methods.reported:
        if name not in scored:
            notes.append(
                f"{name} is left out, since it made no forecast. "
                "A method that needs version 1 texts makes none when no text is known to be version 1."
            )
    return notes


def _unrevised_table(corpus_folder: Path, predictions: pd.DataFrame, display_name: str) -> Table | None:
    """Return rho on the papers whose text is version 1, if there are enough of those and also others.

    They are scored apart because a revised text may show how the paper was received.
    """
    papers = pd.read_parquet(corpus_folder / "papers.parquet", columns=["paper_id", "version"])
    is_unrevised = predictions.paper_id.isin(papers.paper_id[papers.version == 1])
    is_test = predictions.split == "test"
    if is_unrevised[is_test].all() or predictions.paper_id[is_unrevised & is_test].nunique() < MIN_UNREVISED:
        return None
    records = sorted(measure(predictions[is_unrevised | ~is_test], {}), key=lambda record: -record["rho"])
    rows = [[record["method"], f"{record['rho']:.1f}", _format_rho_interval(record)] for record in records]
    note = (
        f"The {records[0]['papers']:,} test papers whose text is version 1. The models are the same as above."
    )
    return Table(f"Unrevised papers only: {display_name}", ["Method", "rho", "Interval"], rows, [note])


def _hyperparameter_table(folder: Path, methods: Methods, display_name: str) -> Table | None:
    """Return the point of its grid that each method ran with, if any method has a grid."""
    rows = []
    for name in methods.reported:
        method = methods.forecasters[name]
        if method.entry.grid:
            point = method.only_point or read_choice(folder / "grid" / f"{name}.json")
            rows.append([name, format_hyperparameters(point)])
    if not rows:
        return None
    return Table(f"Grid points used: {display_name}", ["Method", "Point"], rows, numeric=False)


def figures(folder: Path, records: list[Record], methods: Methods, train_months: int) -> list[Plot]:
    """Return the figures of the best method, beside the baselines and the best published method."""
    predictions = pd.read_parquet(folder / "predictions.parquet")
    tested = predictions[predictions.split == "test"]
    ranked = [record["method"] for record in sorted(records, key=lambda record: -record["rho"])]
    best = ranked[0]
    baselines = [name for name in ranked if methods.forecasters[name].entry.baseline]
    published = [name for name in ranked if methods.forecasters[name].entry.published]
    compared = list(dict.fromkeys([best, *baselines, *published[:1]]))
    best_runs = tested[tested.method == best]
    figures = [
        plots.rho_by_month(tested, compared),
        plots.predicted_against_actual(best_runs[best_runs.seed == best_runs.seed.min()], best),
    ]
    # Calibration is shown for the best of the methods that give a chance of reaching the top tenth.
    for name in ranked:
        runs = tested[tested.method == name]
        if "top_chance" in runs and runs.top_chance.notna().all():
            figures.append(plots.calibration(chance_bins(runs), name))
            break
    errors = imputation_errors(folder.parent / "corpus", sorted(set(predictions.month)), train_months)
    return [*figures, plots.imputation_error(errors)]


def _format_metric(value: float | None, metric: str) -> str:
    if value is None:
        return ""
    return f"{value:.3f}" if metric in SQUARED_ERRORS else f"{value:.1f}"


def _format_mean_and_deviation(record: Record, metric: str) -> str:
    values = (record[metric], record[f"{metric}_sd"])
    return " ± ".join(_format_metric(value, metric) for value in values if value is not None)


def _format_rho_interval(record: Record) -> str:
    return "{rho_low:.1f} to {rho_high:.1f}".format(**record)
