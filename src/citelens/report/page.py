"""Writes the report: each study as CSV, Markdown and LaTeX, each table and figure alone, and one HTML page.

The studies are `forecast`, of citation counts, and `eccp`, of papers that are cited together. This is the
workflow's last step. chapters.py computes what is written, and page.html lays out the page.
"""

import platform
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pandas as pd
import yaml
from jinja2 import Environment, PackageLoader

from citelens.config.root import UNREPORTED, Config
from citelens.forecast.predictions import CURVE_COLUMNS
from citelens.io.spreadsheet import write_csv
from citelens.plugins import load_methods
from citelens.report import eccp, forecast
from citelens.report.chapters import CorpusReport, corpus_report
from citelens.report.departures import departures
from citelens.report.tables import Table, file_stem

# The page lists the installed version of each of these.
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
STUDY_COLUMNS = {"forecast": forecast.COLUMNS, "eccp": eccp.COLUMNS}
CSV_DECIMALS = 4


def write_report(config: Config, headings: Path, out: Path) -> None:
    """Write all the report's files into `out`, a folder directly inside the results.

    `headings` is the file that says which section headings stand for objective, method and result.
    """
    methods = load_methods(config)
    corpora = [corpus_report(config, methods, name, headings, out.parent) for name in config.corpora]
    for study in STUDY_COLUMNS:
        _write_study(study, corpora, config, out)
    _write_curves(corpora, out)
    _write_tables(corpora, config, out / "tables")
    _write_figures(corpora, out / "figures")
    _write_page(corpora, config, out / "index.html")


def _write_study(study: str, corpora: list[CorpusReport], config: Config, out: Path) -> None:
    """Write one study's results on all corpora as CSV, Markdown and LaTeX."""
    columns = STUDY_COLUMNS[study]
    rows, tables = [], []
    for corpus in corpora:
        if chapter := corpus.chapters.get(study):
            tables += chapter.tables
            for record in chapter.records:
                rows.append([corpus.name, corpus.synthetic, *(_round(record[column]) for column in columns)])
    if tables:
        tables.append(departures(config, only=study))
    write_csv(out / f"{study}.csv", ["corpus", "synthetic", *columns], rows)
    (out / f"{study}.md").write_text("\n".join(table.markdown() for table in tables), encoding="utf-8")
    (out / f"{study}.tex").write_text("\n".join(table.latex() for table in tables), encoding="utf-8")


def _make_folder(folder: Path) -> None:
    """Make an output folder with Snakemake's marker, by which a rerun knows it even if this job is killed."""
    folder.mkdir(exist_ok=True)
    (folder / ".snakemake_timestamp").touch()


def _write_tables(corpora: list[CorpusReport], config: Config, folder: Path) -> None:
    """Write each table as a LaTeX file that is named after its label."""
    tables = [departures(config)]
    for corpus in corpora:
        tables += [table for chapter in corpus.chapters.values() for table in chapter.tables]
        tables += [corpus.summary, corpus.costs]
    _make_folder(folder)
    for table in tables:
        if table.rows:
            (folder / f"{table.name}.tex").write_text(table.latex(), encoding="utf-8")


def _write_figures(corpora: list[CorpusReport], folder: Path) -> None:
    """Write each figure as SVG and as PDF."""
    _make_folder(folder)
    for corpus in corpora:
        for plot in (plot for chapter in corpus.chapters.values() for plot in chapter.plots):
            stem = file_stem(f"{plot.title} {corpus.name}")
            (folder / f"{stem}.svg").write_text(plot.svg, encoding="utf-8")
            (folder / f"{stem}.pdf").write_bytes(plot.pdf)


def _write_curves(corpora: list[CorpusReport], out: Path) -> None:
    """Write the loss and the development score of every training job as one CSV file."""
    rows = []
    for corpus in corpora:
        chapter = corpus.chapters.get("forecast")
        if chapter and chapter.records:
            curves = pd.read_parquet(out.parent / corpus.name / "forecast/curves.parquet")
            for point in curves.itertuples(index=False):
                cells = [None if pd.isna(value) else _round(value) for value in point]
                rows.append([corpus.name, corpus.synthetic, *cells])
    write_csv(out / "curves.csv", ["corpus", "synthetic", *CURVE_COLUMNS], rows)


def _write_page(corpora: list[CorpusReport], config: Config, file: Path) -> None:
    """Write the HTML page, which needs no other file."""
    versions = [["Python", platform.python_version()], *([name, version(name)] for name in PACKAGES)]
    settings = _shorten_paths(config.model_dump(mode="json", exclude=UNREPORTED | {"results": True}))
    templates = Environment(loader=PackageLoader("citelens.report", "."), autoescape=True)
    page = templates.get_template("page.html").render(
        corpora=corpora,
        departures=departures(config),
        versions=Table("Versions", ["Software", "Version"], versions, numeric=False),
        config=yaml.safe_dump(settings, sort_keys=False, default_flow_style=None, allow_unicode=True),
    )
    file.write_text(page, encoding="utf-8")


def _shorten_paths(value: Any) -> Any:
    """Return nested settings with each absolute path cut to its last part, since the page gets shared."""
    if isinstance(value, dict):
        return {key: _shorten_paths(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_shorten_paths(item) for item in value]
    if isinstance(value, str) and value.startswith("/"):
        return f"…/{Path(value).name}"
    return value


def _round(value: Any) -> Any:
    return round(float(value), CSV_DECIMALS) if isinstance(value, float) else value
