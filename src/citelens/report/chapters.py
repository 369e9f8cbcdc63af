"""Gathers what the report says about one corpus: a chapter for each study, its counts and its costs.

The studies are `forecast`, of citation counts, and `eccp`, of papers that are cited together. The classes
here are what page.html shows.
"""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from citelens.config.methods import Method
from citelens.config.root import Config
from citelens.plugins import Methods
from citelens.report import corpus, eccp, forecast
from citelens.report.conclusions import eccp_conclusion, forecast_conclusion
from citelens.report.costs import cost_table, forecaster_jobs, ranker_jobs
from citelens.report.curves import training_curves
from citelens.report.plots import Plot
from citelens.report.tables import Record, Table
from citelens.report.track_record import track_record_table


class Headline(NamedTuple):
    """A box at the top of the page, with the best method's score."""

    metric: str
    value: str
    method: str
    comparison: str  # a sentence on the best of the methods that the published study has, or nothing


@dataclass
class Chapter:
    """The results of one study on one corpus."""

    records: list[Record]  # the lines of the study's CSV file; none if the corpus cannot support the study
    tables: list[Table]  # the main table first
    plots: list[Plot] = field(default_factory=list)
    headlines: list[Headline] = field(default_factory=list)
    conclusions: list[str] = field(default_factory=list)  # a paragraph for each headline
    curves: list[Plot] = field(default_factory=list)  # each trained method's loss and development score
    jobs: dict[str, list[str]] = field(default_factory=dict)  # benchmark files, by row of the cost table


@dataclass
class CorpusReport:
    """All that the report says about one corpus."""

    name: str
    synthetic: bool
    chapters: dict[str, Chapter]  # by study
    funnel: list[tuple[str, int]]  # each step's name, and the number of papers left after it
    summary: Table
    costs: Table
    track_record: Table | None


def corpus_report(config: Config, methods: Methods, name: str, headings: Path, results: Path) -> CorpusReport:
    """Read and score one corpus's results. `headings` is the file that gives section headings their facet."""
    source, folder = config.corpora[name], results / name
    synthetic = source.synthetic is not None
    display_name = f"{name} (synthetic)" if synthetic else name
    chapters = {}
    if name in config.corpora_of("forecast"):
        chapters["forecast"] = _forecast_chapter(folder / "forecast", name, display_name, methods, config)
    if name in config.corpora_of("eccp"):
        chapters["eccp"] = _eccp_chapter(folder / "eccp", name, display_name, methods, headings)
    for chapter in chapters.values():
        chapter.tables[0].notes += corpus.caveats(source)

    has_forecasts = "forecast" in chapters and bool(chapters["forecast"].records)
    jobs = {work: files for chapter in chapters.values() for work, files in chapter.jobs.items()}
    return CorpusReport(
        name,
        synthetic,
        chapters,
        corpus.funnel(folder, has_forecasts),
        corpus.summary_table(folder, source, display_name),
        cost_table(results / "benchmarks" / name, jobs, display_name),
        track_record_table(results, name, display_name),
    )


def _forecast_chapter(
    folder: Path, name: str, display_name: str, methods: Methods, config: Config
) -> Chapter:
    records, tables = forecast.report(folder, name, display_name, methods)
    if not records:
        return Chapter(records, tables)
    plots = forecast.figures(folder, records, methods, config.forecast.train_months)
    best = max(records, key=lambda record: record["rho"])
    comparison = _best_published(records, methods.forecasters, "rho", digits=1)
    headline = Headline(
        "Forecast: rank correlation x100", f"{best['rho']:.1f}", forecast.method_label(best), comparison
    )

    neural = [method.name for method in methods.forecasters.values() if method.entry.architecture]
    warm_methods = neural if config.forecast.schedule == "warm" else []
    curves = training_curves(pd.read_parquet(folder / "curves.parquet"), warm_methods)

    months = [subset["month"] for subset in json.loads((folder / "plan.json").read_text())["subsets"]]
    scored = [methods.forecasters[record["method"]] for record in records]
    jobs = {f"forecast: {method.name}": forecaster_jobs(method, config.forecast, months) for method in scored}
    return Chapter(
        records, tables, plots, [headline], [forecast_conclusion(records, methods.forecasters)], curves, jobs
    )


def _eccp_chapter(folder: Path, name: str, display_name: str, methods: Methods, headings: Path) -> Chapter:
    records, tables = eccp.report(folder, name, display_name, methods.rankers)
    if not records:
        return Chapter(records, tables)
    # A protocol is a way of choosing the test queries.
    protocols = list(dict.fromkeys(record["protocol"] for record in records))
    headlines, conclusions = [], []
    for protocol in protocols:
        protocol_records = [record for record in records if record["protocol"] == protocol]
        best = max(protocol_records, key=lambda record: record["ndcg"])
        comparison = _best_published(protocol_records, methods.rankers, "ndcg", digits=3)
        metric = f"Co-citation: nDCG, {protocol} queries"
        headlines.append(Headline(metric, f"{best['ndcg']:.3f}", best["method"], comparison))
        conclusions.append(eccp_conclusion(protocol_records, methods.rankers))
    jobs = {
        f"co-citation: {ranker.name}": ranker_jobs(ranker, protocols) for ranker in methods.rankers.values()
    }
    return Chapter(records, tables, eccp.figures(folder, headings), headlines, conclusions, jobs=jobs)


def _best_published(
    records: list[Record], methods: Mapping[str, Method[Any]], metric: str, digits: int
) -> str:
    """Return a sentence on the best of the methods that have published figures, or nothing if none ran."""
    published = [record for record in records if methods[record["method"]].entry.published]
    if not published:
        return ""
    best = max(published, key=lambda record: record[metric])
    return f"The study's best, in this run: {best['method']}, {best[metric]:.{digits}f}"
