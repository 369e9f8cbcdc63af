"""Measure the forecasts that are learned from an export's citation totals.

    python benchmarks/totals.py EXPORTS WORK_FOLDER --years 2011 2012 2013
    python benchmarks/totals.py EXPORTS WORK_FOLDER --coverage

EXPORTS is a folder of exports with totals. For each of the years, the earlier years are indexed, and that
year's records are scored as files, without their totals. rho is the correlation of ranks within months, over
the papers that have a month. The training totals were counted after the test years, so this shows what an
export supports on the day it is made, and is no backtest.

With --coverage, the papers that were 11 to 13 months old at the count are held out, a half at a time, and
their totals are compared with the forecasts of their first-year counts.
"""

import argparse
import json
import shutil
import time
from pathlib import Path

import pandas as pd

from citelens import Lens
from citelens.config.forecast import Forecast
from citelens.corpus.build import build_corpus
from citelens.corpus.shortlist import index_papers
from citelens.corpus.staging import stage_folder
from citelens.corpus.view import Corpus
from citelens.forecast.accuracy import cohort_rho
from citelens.forecast.fused.current import train_current
from citelens.forecast.terms import hash_papers
from citelens.io import store
from citelens.io.cache import Cache
from citelens.parsing.folder import list_folder
from citelens.parsing.printing import read_files
from citelens.query.accuracy import accuracy_lines
from citelens.query.snapshots import publish
from citelens.text.months import parse_month

YEAR_OLD = range(11, 14)  # months


def index(records: list[dict], folder: Path, current: str) -> Lens:
    """Index the records as the workflow does, and keep the stages that do not depend on the forecasts."""
    corpus = folder / "export/corpus"
    if not (folder / "search/contents.json").exists():
        write(records, folder / "papers/papers.jsonl")
        stage_folder(folder / "papers", folder / "staged", Cache())
        build_corpus(folder / "papers", folder / "staged", corpus)
        hash_papers(corpus, folder / "terms")
        # Of the search index, `score` reads only the titles, to link references.
        store.save(folder / "search/titles", index_papers(corpus))
        store.save(folder / "search", {"corpus": Corpus.open(corpus).identity})
    shutil.rmtree(folder / "forecast", ignore_errors=True)
    start = time.process_time()
    train_current(corpus, folder / "terms", Forecast(current=current), None, None, folder / "forecast")
    print(f"Trained on {len(records):,} records in {time.process_time() - start:.1f} CPU-seconds")
    parts = {"corpus": corpus, "forecast": folder / "forecast", "search": folder / "search"}
    publish(folder / "export/current", parts)
    lens = Lens(folder)
    print(*accuracy_lines(lens.results_store), sep="\n")
    return lens


def write(records: list[dict], file: Path) -> Path:
    """Write the records as JSON lines, and return the file."""
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text("\n".join(map(json.dumps, records)), encoding="utf-8")
    return file


def hold_out(train: list[dict], test: list[dict], folder: Path, current: str) -> pd.DataFrame:
    """Return the test records' forecasts by an index of the others, with their `total` and `n_references`."""
    lens = index(train, folder, current)
    hidden = [record | {"cited_by": None, "cited_by_year": []} for record in test]
    start = time.process_time()
    table = lens.score(write(hidden, folder / "test.jsonl"))
    print(f"Scored {len(table):,} records in {time.process_time() - start:.1f} CPU-seconds")
    by_id = {record["id"]: record for record in test}
    return table.assign(
        total=[by_id[name]["cited_by"] for name in table.paper_id],
        n_references=[len(by_id[name].get("references", [])) for name in table.paper_id],
    )


def report_rho(name: str, table: pd.DataFrame) -> None:
    """Print rho for the score, the score without the authors' record, and the number of references."""
    table = table.dropna(subset="month")
    totals, months = table.total.to_numpy(), table.month.to_numpy()
    figures = (
        f"{column} {100 * cohort_rho(table[column].to_numpy(), totals, months):.1f}"
        for column in ("score", "score_without_authors", "n_references")
    )
    print(f"== {name}: {len(table):,} papers; rho of", ", ".join(figures))


def report_coverage(records: list[dict], work: Path, current: str) -> None:
    """Print how the totals of held-out papers that were a year old compare with their forecasts."""
    year_old = [
        record["id"]
        for record in records
        if record.get("month")
        and parse_month(record["cited_by_date"]) - parse_month(record["month"]) in YEAR_OLD
    ]
    tables = []
    for half in range(2):
        held_out = set(year_old[half::2])
        train = [record for record in records if record["id"] not in held_out]
        test = [record for record in records if record["id"] in held_out]
        tables.append(hold_out(train, test, work / f"half-{half}", current))
    table = pd.concat(tables)
    coverage = table.total.between(table.low, table.high).mean()
    print(
        f"== {len(table):,} papers; the 80% intervals cover {coverage:.1%}; "
        f"mean total {table.total.mean():.2f}, expected {table.expected.mean():.2f}; "
        f"mean chance of the top tenth {table.top_chance.mean():.1%}"
    )


def main() -> None:
    """Run the measurements that the command line asks for."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("exports", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--years", type=int, nargs="+", default=[])
    parser.add_argument("--coverage", action="store_true")
    parser.add_argument("--current", default="fused", help="the setting forecast.current")
    options = parser.parse_args()
    outcomes = read_files(list_folder(options.exports).papers, "pdfium", None)
    records = [json.loads(outcome.record) for outcome in outcomes if not outcome.error]
    records = [record for record in records if record.get("year") and record.get("cited_by") is not None]
    tables = []
    for year in options.years:
        train = [record for record in records if record["year"] < year]
        test = [record for record in records if record["year"] == year]
        tables.append(hold_out(train, test, options.work / str(year), options.current))
        report_rho(str(year), tables[-1])
    if tables:
        report_rho("All", pd.concat(tables))
    if options.coverage:
        report_coverage(records, options.work, options.current)


if __name__ == "__main__":
    main()
