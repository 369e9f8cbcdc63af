"""Forecast citations for the mixed inputs of `citelens score`, and join the forecasts into one table.

An input is a file, a folder of files, the id or title of a paper in the corpus, or the arXiv id of a paper
that must first be downloaded. An input that fails is reported, and the others are still scored. Months are
integers (12 * year + month - 1).
"""

from os import PathLike
from pathlib import Path

import pandas as pd

from citelens.corpus.schema import Row
from citelens.errors import CitelensError
from citelens.io.files import path_as_text
from citelens.parsing.folder import list_folder
from citelens.query.external_papers import ExternalPapers
from citelens.query.forecast_table import counted_citations
from citelens.query.resolver import PaperResolver
from citelens.query.results_store import ResultsStore
from citelens.query.score import common_percentiles, score_corpus_paper, score_external_papers
from citelens.text.identifiers import canonical_id, is_arxiv_id
from citelens.text.months import format_month, parse_month

# This maps a file's name, as the parsers report it, to the position of its input and to its path.
FilesByName = dict[str, tuple[int, Path]]


def score_all(
    results_store: ResultsStore,
    resolver: PaperResolver,
    inputs: list[tuple[str | PathLike[str], bool]],
    month: int | None,
) -> pd.DataFrame:
    """Return the forecasts in the order of the inputs, each of which comes with whether it is a path.

    With `month`, the papers are scored as if they appeared then. `attrs["faults"]` holds a message for each
    input that failed. If all of them fail, the messages are raised as one CitelensError.
    """
    _ = results_store.forecast  # This raises before any download if the corpus has no forecast model.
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
                table = score_corpus_paper(results_store, resolver.resolve(str(name)), month)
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
            table = score_external_papers(results_store, papers, month)
        except CitelensError as error:
            errors.append(str(error))
        else:
            errors += table.attrs["faults"]
            positions = [_input_position(files, source) for source in papers.papers.file[table.index]]
            tables.append(table.assign(position=positions))

    if not tables:
        raise CitelensError("\n".join(errors) or "Give at least one paper: a file, an arXiv id or a title.")
    return _join(results_store, tables, errors)


def _input_position(files: FilesByName, source: str) -> int:
    """Return the position of the input that a paper came from. A JSON line's source is "FILE:LINE"."""
    file = source if source in files else source.rpartition(":")[0]
    position, _ = files[file]
    return position


def _join(results_store: ResultsStore, tables: list[pd.DataFrame], errors: list[str]) -> pd.DataFrame:
    """Concatenate the forecasts in the order of their inputs, with percentiles on one scale."""
    table = pd.concat(tables).sort_values("position", kind="stable", ignore_index=True)
    table = table.drop(columns="position")
    about = f"Forecast of first-year {counted_citations(results_store, parse_month(table.as_of.max()))}"
    if table.as_of.nunique() > 1:  # The percentiles of different months' models do not compare.
        table["percentile"] = common_percentiles(results_store, table.score.to_numpy())
        last_month = format_month(results_store.forecast["months"][-1])
        about += f". All percentiles are among the papers of the year to {last_month}"
    table.attrs = {"faults": errors, "about": about}
    return table
