"""Implement `citelens update`: index whatever is new in the fields, folders and libraries of some results.

Each corpus is updated with the settings of its last run. Until its new index is published, questions get the
old one, and a corpus that fails does not keep the others from their update.
"""

from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from citelens.errors import CitelensError
from citelens.query.snapshots import latest_snapshot
from citelens.query.track_record import append_track_record
from citelens.sources.crawl_report import CrawlReport
from citelens.workflow.following import FIELD_REPORT, freshness
from citelens.workflow.indexing import run_targets
from citelens.workflow.launch import is_dry_run, parse_options, user_overrides
from citelens.workflow.origins import Origin, parts_of, stored_origin
from citelens.workflow.ownership import read_record
from citelens.workflow.saved_config import continue_config


class Outcome(NamedTuple):
    """The sentences that tell what came of an update."""

    summaries: list[str]
    warnings: list[str]
    errors: list[str]


def update_results(
    results: Path, corpus: str | None, report: bool, quiet: bool, arguments: list[str]
) -> Outcome:
    """Update one corpus of the results, or all that can be. With `report`, write the report too.

    With `quiet`, no progress is shown. `arguments` are passed on to Snakemake.
    """
    given, arguments = parse_options(arguments)
    if is_dry_run(arguments):
        raise CitelensError("An update has no dry run. `citelens follow` and `citelens index` have one.")
    origins = _updatable(results, corpus)
    if report and len(origins) > 1:
        raise CitelensError(f"A report is of one corpus. Give --corpus with one of: {', '.join(origins)}.")
    outcome = Outcome([], [], [])
    for name, origin in origins.items():
        before = _paper_ids(results / name)
        try:
            config = continue_config(results, name, _source(results / name, origin), user_overrides(given))
            run_targets(config, given, arguments, ["index"], quiet=quiet)
            n_recorded = append_track_record(results, name)
            if report:  # The track record is no input of the report's job, since no rule may write it.
                _check_report_is_of(results, name)
                run_targets(
                    config, given, [*arguments, "--forcerun", "write_report"], ["report"], quiet=quiet
                )
        except CitelensError as error:
            outcome.errors.append(f"The update of {name} failed. {error}")
            continue
        after = _paper_ids(results / name)
        gone = f", {len(before - after):,} gone" if before - after else ""
        outcome.summaries.append(
            f"{name}: {len(after):,} papers, {len(after - before):,} new{gone}. "
            f"Forecasts added to the track record: {n_recorded:,}."
        )
        if origin["kind"] == "field":
            outcome.warnings.extend(
                f"{name}: {note}" for note in CrawlReport.read(results / name / FIELD_REPORT).notes
            )
    if report and not outcome.errors:
        outcome.summaries.append(f"The report: {results / 'report/index.html'}")
    return outcome


def _updatable(results: Path, corpus: str | None) -> dict[str, Origin]:
    """Return the origin of each corpus that is to be updated, or raise if there is none."""
    origins = {}
    for folder in sorted(results.glob("*/")):
        record = read_record(folder)  # A field's first run may have been stopped before it made any table.
        origin = record if record.get("kind") == "field" else stored_origin(folder)
        if origin.get("kind") == "field" or parts_of(origin):
            origins[folder.name] = origin
    if not origins:
        raise CitelensError(
            f"{results} holds no followed field, folder or library. Start with `citelens follow FIELD` or "
            "`citelens index SOURCE`, or say where the results are with --results."
        )
    if corpus and corpus not in origins:
        raise CitelensError(f"{results} has no '{corpus}' to update. Choose from: {', '.join(origins)}.")
    return {corpus: origins[corpus]} if corpus else origins


def _source(corpus: Path, origin: Origin) -> dict[str, Any]:
    """Return the corpus's entry in the config, or raise if one of the user's sources is gone."""
    settings = origin.get("settings", {})
    if origin["kind"] == "field":
        return settings | {"follow": settings["follow"] | freshness(corpus)}
    paths = [part.get("folder") for part in parts_of(origin)]
    for path in paths:
        if not (path and Path(path).exists()):
            raise CitelensError(
                f"{path or 'Its folder'} cannot be found, so nothing was changed. Put it back, or name the "
                "sources again with `citelens index`."
            )
    return settings | ({"folder": paths[0]} if origin["kind"] == "folder" else {"sources": paths})


def _check_report_is_of(results: Path, corpus: str) -> None:
    """Raise if the results have a report that may be on other corpora, which a new one would replace."""
    page = results / "report/index.html"
    headings = page.read_text(encoding="utf-8", errors="replace").split("<h1>")[1:] if page.exists() else []
    if any(not heading.startswith(f"citelens report: {corpus}</h1>") for heading in headings):
        raise CitelensError(f"Its index is new, but {page} is on another corpus. Move it to make room.")


def _paper_ids(corpus: Path) -> set[str]:
    """Return the ids of the papers that questions get now."""
    table = latest_snapshot(corpus).tables / "papers.parquet"
    return set(pd.read_parquet(table, columns=["paper_id"]).paper_id) if table.exists() else set()
