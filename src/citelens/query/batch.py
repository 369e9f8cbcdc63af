"""Forecast citations for the mixed inputs of `citelens score`, and join the forecasts into one table.

An input is a file, a folder of files, the id or title of a paper in the corpus, or the arXiv id of a paper
that must first be downloaded. An input that fails is reported, and the others are still scored. Months are
integers (12 * year + month - 1).
"""

from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd

from citelens.corpus.schema import Row
from citelens.errors import CitelensError
from citelens.io.files import path_as_text
from citelens.parsing.folder import list_folder
from citelens.query.accuracy import accuracy_lines
from citelens.query.external_papers import ExternalPapers
from citelens.query.forecast_table import counted_citations
from citelens.query.refusals import refusals
from citelens.query.resolver import PaperResolver
from citelens.query.results_store import ResultsStore
from citelens.query.score import common_percentiles, score_corpus_paper, score_external_papers
from citelens.query.score_totals import score_corpus_paper_by_totals, score_external_by_totals
from citelens.query.totals_table import is_totals_model_known, totals_counted
from citelens.text.identifiers import canonical_id, is_arxiv_id
from citelens.text.months import UNKNOWN, format_month, parse_month

# This maps a file's name, as the parsers report it, to the position of its input and to its path.
FilesByName = dict[str, tuple[int, Path]]


def score_all(
    results_store: ResultsStore,
    resolver: PaperResolver,
    inputs: list[tuple[str | PathLike[str], bool]],
    month: int | None,
    as_of: int | None = None,
) -> pd.DataFrame:
    """Return the forecasts in the order of the inputs, each of which comes with whether it is a path.

    With `month`, the papers are scored as if they appeared then. With `as_of`, the later forecasts are as of
    that month, and the dated models answer if there are any. `attrs["faults"]` holds a message for each input
    that failed. If all of them fail, the messages are raised as one CitelensError.
    """
    if not results_store.has_dated_forecasts:
        _require_totals_model(results_store, month)  # This raises before any download.
        _require_totals_model(results_store, as_of)
    files: FilesByName = {}
    to_download: dict[str, int] = {}  # This maps an arXiv id to the position of its input.
    tables, errors = [], []
    for position, (name, is_path) in enumerate(inputs):
        try:
            if is_path:
                paths = list_folder(Path(name)).papers if Path(name).is_dir() else [Path(name)]
                files |= {path_as_text(path): (position, path) for path in paths}
                if not paths:
                    errors.append(f"{name} holds no files. Give a paper.")
            elif is_arxiv_id(canonical_id(str(name))) and resolver.by_id(str(name)) is None:
                to_download[canonical_id(str(name))] = position
            else:
                table = score_corpus_row(results_store, resolver.resolve(str(name)), month, as_of)
                tables.append(table.assign(position=position))
        except CitelensError as error:
            errors.append(str(error))

    metadata: dict[str, Row] = {}
    if to_download:
        from citelens.query.download import download  # This import loads the HTTP client.

        metadata, download_errors = download(list(to_download), results_store.results)
        for file, fields in metadata.items():
            files[file] = (to_download[fields["paper_id"]], Path(file))
        errors += download_errors

    if files:
        try:
            papers = ExternalPapers(results_store, resolver, [path for _, path in files.values()], metadata)
            errors += papers.errors
            table = score_parsed_papers(results_store, papers, month, as_of)
        except CitelensError as error:
            errors.append(str(error))
        else:
            errors += table.attrs["faults"]
            positions = [_input_position(files, source) for source in papers.papers.file[table.index]]
            tables.append(table.assign(position=positions))

    if not tables:
        raise CitelensError("\n".join(errors) or "Give at least one paper: a file, an arXiv id or a title.")
    return _join(results_store, tables, errors)


def _require_totals_model(results_store: ResultsStore, month: int | None) -> None:
    """Raise unless a model of the totals existed in this month, for a corpus that has no other models."""
    if not results_store.has_totals_model:
        _ = results_store.forecast  # This raises with the reason why there are no forecasts.
    elif month is not None and not is_totals_model_known(results_store, month):
        known_from = results_store.forecast_summary["totals"]["known_from"]
        when = "at an unknown time" if known_from == UNKNOWN else f"only in {format_month(known_from)}"
        raise CitelensError(
            f"There is no model of {format_month(month)}: the citation totals of {results_store.name} became "
            f"known {when}, and it has too few dated citations. Leave the date out to use today's model."
        )


def score_corpus_row(
    results_store: ResultsStore, row: int, month: int | None, as_of: int | None
) -> pd.DataFrame:
    """Return a corpus paper's forecast, by the totals unless a month or a date asks for its dated one."""
    is_its_month = month is not None and results_store.papers.month.iloc[row] == format_month(month)
    is_dated = results_store.has_dated_forecasts and (as_of is not None or is_its_month)
    if is_totals_model_known(results_store, month) and not is_dated:
        return score_corpus_paper_by_totals(results_store, row, as_of).assign(by_totals=True)
    return score_corpus_paper(results_store, row, month, as_of).assign(by_totals=False)


def score_parsed_papers(
    results_store: ResultsStore, papers: ExternalPapers, month: int | None, as_of: int | None
) -> pd.DataFrame:
    """Return the forecasts of external papers, indexed by position, with their `attrs["faults"]`.

    A paper from outside the corpus that is dated within its time goes to the model of its month, if there are
    such models. The column `by_totals` marks the others.
    """
    is_dated = as_of is not None and results_store.has_dated_forecasts
    if is_dated or not is_totals_model_known(results_store, month):
        return score_external_papers(results_store, papers, month, as_of).assign(by_totals=False)
    is_past = np.zeros(len(papers), bool)
    if month is None and results_store.has_dated_forecasts:
        is_earlier = papers.papers.month < format_month(results_store.forecast["models"][-1])
        is_past = is_earlier.to_numpy() & np.array([row is None for row in papers.corpus_matches])
    refused = refusals(papers)
    is_paper = ~np.isin(np.arange(len(papers)), list(refused))
    tables = []
    if (is_paper & is_past).any():
        dated = score_external_papers(results_store, papers, None)
        tables.append(dated[is_past[dated.index]].assign(by_totals=False))
    if (is_paper & ~is_past).any():
        current = score_external_by_totals(results_store, papers, month, as_of)
        tables.append(current[is_paper & ~is_past].assign(by_totals=True))
    if not tables:
        raise CitelensError("\n".join(refused.values()))
    table = pd.concat(tables).sort_index()
    table.attrs["faults"] = list(refused.values())
    return table


def _input_position(files: FilesByName, source: str) -> int:
    """Return the position of the input that a paper came from. A JSON line's source is "FILE:LINE"."""
    file = source if source in files else source.rpartition(":")[0]
    position, _ = files[file]
    return position


def _join(results_store: ResultsStore, tables: list[pd.DataFrame], errors: list[str]) -> pd.DataFrame:
    """Concatenate the forecasts in the order of their inputs, with percentiles on one scale."""
    table = pd.concat(tables).sort_values("position", kind="stable", ignore_index=True)
    by_totals = table.pop("by_totals").to_numpy(bool)
    table = table.drop(columns="position")
    counted = []
    if by_totals.any():
        has_counts = table.expected[by_totals].notna().all()
        phrase = totals_counted(results_store)
        counted.append(f"first-year {phrase}" if has_counts else f"the ranking by {phrase}, without counts")
    dated = table[~by_totals]
    if len(dated):
        counted.append(f"first-year {counted_citations(results_store, parse_month(dated.as_of.max()))}")
    about = f"Forecast of {' and, for earlier papers, of '.join(dict.fromkeys(counted))}"
    if dated.as_of.nunique() > 1:  # The percentiles of different months' models do not compare.
        for suffix in ("", "_without_authors"):
            scores = dated[f"score{suffix}"].to_numpy(float)
            table.loc[dated.index, f"percentile{suffix}"] = common_percentiles(results_store, scores)
        last_month = format_month(results_store.forecast["months"][-1])
        scope = "The earlier papers'" if by_totals.any() else "All"
        about += f". {scope} percentiles are among the papers of the year to {last_month}"
    # The test is of the current model, which is the last dated one unless there is a model of the totals.
    accuracy = accuracy_lines(results_store) if by_totals.any() or not results_store.has_totals_model else []
    if accuracy:
        about += ". " + " ".join(accuracy).removesuffix(".")
    table.attrs = {"faults": errors, "about": about, "accuracy": accuracy}
    return table
