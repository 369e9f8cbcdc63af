"""Write the report: each study as CSV, Markdown and LaTeX, and everything as one page."""

from importlib.metadata import version
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader

from citelens.config.root import Config
from citelens.report import corpus, eccp, forecast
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
        if name in config.corpora_of("forecast"):
            studies["forecast"] = forecast.report(folder / "forecast", name, shown)
        if name in config.corpora_of("eccp"):
            studies["eccp"] = eccp.report(folder / "eccp", name, shown, config.facets)
        for study, (found, made) in studies.items():
            records[study] += [[name, synthetic, *(_round(r[c]) for c in columns[study])] for r in found]
            made[0].notes += corpus.caveats(source)
            tables[study] += made
        tables["corpus"].append(corpus.report(folder, source, shown))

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
