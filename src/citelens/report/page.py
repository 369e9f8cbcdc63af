"""Write the report: each study as CSV, Markdown and LaTeX, and everything as one page."""

import json
from importlib.metadata import version
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader

from citelens.config.root import Config
from citelens.report import eccp, forecast
from citelens.report.departures import departures
from citelens.report.tables import Table
from citelens.spreadsheet import write_csv


def write_report(config: Config, out: Path) -> None:
    records: dict[str, list[list[Any]]] = {"forecast": [], "eccp": []}
    tables: dict[str, list[Table]] = {"forecast": [], "eccp": [], "corpus": []}
    columns = {"forecast": forecast.COLUMNS, "eccp": eccp.COLUMNS}
    for name, source in config.corpora.items():
        folder, synthetic = out.parent / name, source.synthetic is not None
        shown = name + " (synthetic)" * synthetic
        studies = {}
        if config.forecast.methods:
            studies["forecast"] = forecast.report(folder / "forecast", name, shown)
        if config.facets.rankers:
            studies["eccp"] = eccp.report(folder / "eccp", name, shown, config.facets)
        for study, (found, made) in studies.items():
            records[study] += [[name, synthetic, *(_round(r[c]) for c in columns[study])] for r in found]
            tables[study] += made
        tables["corpus"].append(_corpus_table(folder / "corpus", shown))

    settings = departures(config)
    for study, rows in records.items():
        write_csv(out / f"{study}.csv", ["corpus", "synthetic", *columns[study]], rows)
        own = [*tables[study], departures(config, only=study)] if tables[study] else []
        (out / f"{study}.md").write_text("\n".join(table.markdown() for table in own), encoding="utf-8")
        (out / f"{study}.tex").write_text("\n".join(table.latex() for table in own), encoding="utf-8")
    page = Environment(loader=PackageLoader("citelens.report", "."), autoescape=True).get_template(
        "page.html"
    )
    page.stream(
        corpora=config.corpora,
        tables=[*tables["forecast"], *tables["eccp"], *tables["corpus"], settings],
        version=version("citelens"),
    ).dump(str(out / "index.html"), encoding="utf-8")


def _round(value: Any) -> Any:
    return round(float(value), 4) if isinstance(value, float) else value


def _corpus_table(folder: Path, shown: str) -> Table:
    summary = json.loads((folder / "summary.json").read_text())
    counts = {
        "Papers": summary["papers"],
        "Inputs skipped (see skipped.csv)": summary["skipped"],
        "Metadata rows that name no paper": summary["unused_metadata_rows"],
        "References": summary["references"],
        "References linked to a corpus paper": summary["linked_references"],
        "References to a later paper, left unlinked": summary["references_to_later_papers"],
        "Citations": summary["citations"],
        "Citations without a month, which count in no label": summary["citations_without_month"],
    } | {f"Citations dropped: {reason}": count for reason, count in summary["dropped_citations"].items()}
    rows = [
        [name, f"{count:,}"] for name, count in counts.items() if count or name in ("Papers", "Citations")
    ]
    note = f"Forecast labels count the citations from {summary['citation_source']}."
    return Table(f"Corpus: {shown}", ["What", "Count"], rows, [note])
