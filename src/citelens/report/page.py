"""Write the report: each study as CSV, Markdown and LaTeX, and everything as one page."""

import platform
from dataclasses import dataclass, field
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pandas as pd
import yaml
from jinja2 import Environment, PackageLoader

from citelens.config.root import UNREPORTED, Config
from citelens.forecast.predictions import CURVE_COLUMNS
from citelens.io.spreadsheet import write_csv
from citelens.plugins import Methods, load_methods
from citelens.report import corpus, eccp, forecast
from citelens.report.costs import costs
from citelens.report.departures import departures
from citelens.report.plots import Plot
from citelens.report.tables import Table

PACKAGES = (
    "citelens",
    "snakemake",
    "torch",
    "transformers",
    "numpy",
    "scipy",
    "pandas",
    "scikit-learn",
    "gensim",
)
COLUMNS = {"forecast": forecast.COLUMNS, "eccp": eccp.COLUMNS}


@dataclass
class Chapter:
    """One study on one corpus."""

    study: str
    records: list[dict[str, Any]]
    tables: list[Table]
    published: list[str]  # the methods that are the study's own
    plots: list[Plot] = field(default_factory=list)

    def headlines(self) -> list[dict[str, str]]:
        """The best method, beside the best of the study's own."""
        key, digits = ("rho", 1) if self.study == "forecast" else ("ndcg", 3)
        lines = []
        for protocol in dict.fromkeys(record.get("protocol") for record in self.records):
            ranked = sorted((r for r in self.records if r.get("protocol") == protocol), key=lambda r: -r[key])
            what = f"Co-citation nDCG, {protocol}" if protocol else "Forecast rho x100"
            rival = next(
                (
                    f"The study's best, in this run: {r['method']}, {r[key]:.{digits}f}"
                    for r in ranked
                    if r["method"] in self.published
                ),
                "",
            )
            oracle = " (oracle)" * (ranked[0].get("imputation") == "use_full")
            lines.append(
                {
                    "what": what,
                    "value": f"{ranked[0][key]:.{digits}f}",
                    "method": ranked[0]["method"] + oracle,
                    "rival": rival,
                }
            )
        return lines


def write_report(config: Config, headings: Path, out: Path) -> None:
    methods = load_methods(config)
    parts = [_corpus_part(config, methods, name, headings, out.parent) for name in config.corpora]
    for study, columns in COLUMNS.items():
        chapters = [
            (part, chapter) for part in parts for chapter in part["chapters"] if chapter.study == study
        ]
        rows = [
            [part["name"], part["synthetic"], *(_round(record[column]) for column in columns)]
            for part, chapter in chapters
            for record in chapter.records
        ]
        write_csv(out / f"{study}.csv", ["corpus", "synthetic", *columns], rows)
        tables = [table for _, chapter in chapters for table in chapter.tables]
        tables += [departures(config, only=study)] if tables else []
        (out / f"{study}.md").write_text("\n".join(table.markdown() for table in tables), encoding="utf-8")
        (out / f"{study}.tex").write_text("\n".join(table.latex() for table in tables), encoding="utf-8")
    curves = [
        [part["name"], part["synthetic"], *(None if pd.isna(value) else _round(value) for value in row)]
        for part in parts
        if any(chapter.study == "forecast" and chapter.records for chapter in part["chapters"])
        for row in pd.read_parquet(out.parent / part["name"] / "forecast/curves.parquet").itertuples(
            index=False
        )
    ]
    write_csv(out / "curves.csv", ["corpus", "synthetic", *CURVE_COLUMNS], curves)
    versions = [["Python", platform.python_version()], *([name, version(name)] for name in PACKAGES)]
    page = Environment(loader=PackageLoader("citelens.report", "."), autoescape=True).get_template(
        "page.html"
    )
    page.stream(
        parts=parts,
        settings=[departures(config), Table("Versions", ["Software", "Version"], versions, numeric=False)],
        config=yaml.safe_dump(
            _without_paths(config.model_dump(mode="json", exclude=UNREPORTED | {"results": True})),
            sort_keys=False,
            default_flow_style=None,
            allow_unicode=True,
        ),
    ).dump(str(out / "index.html"), encoding="utf-8")


def _corpus_part(
    config: Config, resolved: Methods, name: str, headings: Path, results: Path
) -> dict[str, Any]:
    source, folder = config.corpora[name], results / name
    synthetic, chapters = source.synthetic is not None, {}
    shown = name + " (synthetic)" * synthetic
    if name in config.corpora_of("forecast"):
        own = chapters["forecast"] = Chapter(
            "forecast",
            *forecast.report(folder / "forecast", name, shown, resolved),
            [name for name, method in resolved.forecasters.items() if method.entry.published],
        )
        own.plots = (
            forecast.figures(folder / "forecast", own.records, resolved, config.forecast.train_months)
            if own.records
            else []
        )
    if name in config.corpora_of("eccp"):
        own = chapters["eccp"] = Chapter(
            "eccp",
            *eccp.report(folder / "eccp", name, shown, resolved.rankers),
            [name for name, method in resolved.rankers.items() if method.entry.published],
        )
        own.plots = eccp.figures(folder / "eccp", headings) if own.records else []
    for chapter in chapters.values():
        chapter.tables[0].notes += corpus.caveats(source)
    methods, rankers = (
        [*dict.fromkeys(r["method"] for r in chapters[s].records)] if s in chapters else [] for s in COLUMNS
    )
    return {
        "name": name,
        "synthetic": synthetic,
        "chapters": [*chapters.values()],
        "funnel": corpus.funnel(folder, bool(methods)),
        "tables": [
            corpus.report(folder, source, shown),
            costs(results / "benchmarks" / name, methods, rankers, shown),
        ],
    }


def _without_paths(value: Any) -> Any:
    """The page is for sending on, so a path keeps only its last part."""
    if isinstance(value, dict):
        return {key: _without_paths(own) for key, own in value.items()}
    if isinstance(value, list):
        return [_without_paths(item) for item in value]
    return f"…/{Path(value).name}" if isinstance(value, str) and value.startswith("/") else value


def _round(value: Any) -> Any:
    return round(float(value), 4) if isinstance(value, float) else value
