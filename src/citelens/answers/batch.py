"""Sort what `score` is given into files, arXiv ids and corpus papers. One bad input costs only itself."""

from os import PathLike
from pathlib import Path

import pandas as pd

from citelens.answers.digest import stored
from citelens.answers.holdings import Holdings
from citelens.answers.naming import Names
from citelens.answers.score import score_visitors
from citelens.answers.visitors import Visitors
from citelens.corpus.identifiers import canonical, is_arxiv
from citelens.corpus.schema import Row
from citelens.errors import CitelensError
from citelens.sources.folder import list_folder, plain_text


def score_all(
    holdings: Holdings, names: Names, inputs: list[tuple[str | PathLike[str], bool]], month: int | None
) -> pd.DataFrame:
    """Each input comes with whether it is a path."""
    _ = holdings.forecast  # before any download
    files: dict[str, tuple[int, Path]] = {}  # by the name that the readers give it
    fields: dict[str, Row] = {}
    tables, faults, wanted = [], [], {}
    for place, (name, is_path) in enumerate(inputs):
        try:
            if is_path:
                found = list_folder(Path(name)).papers if Path(name).is_dir() else [Path(name)]
                files |= {plain_text(file): (place, file) for file in found}
                faults += [f"{name} holds no files. Give a paper."] * (not found)
            elif is_arxiv(canonical(str(name))) and names.by_id(str(name)) is None:
                wanted[canonical(str(name))] = place
            else:
                tables.append(_from_corpus(holdings, names.resolve(str(name)), month).assign(place=place))
        except CitelensError as error:
            faults.append(str(error))
    if wanted:
        from citelens.answers.download import download  # it loads the HTTP layer

        fields, lost = download([*wanted], holdings.results)
        files |= {file: (wanted[own["paper_id"]], Path(file)) for file, own in fields.items()}
        faults += lost
    if files:
        try:
            visitors = Visitors(holdings, names, [file for _, file in files.values()], fields)
        except CitelensError as error:
            faults.append(str(error))
        else:
            places = [(files.get(file) or files[file.rpartition(":")[0]])[0] for file in visitors.papers.file]
            tables.append(score_visitors(holdings, visitors, month).assign(place=places))
            faults += visitors.faults
    if not tables:
        raise CitelensError("\n".join(faults) or "Give at least one paper: a file, an arXiv id or a title.")
    table = pd.concat(tables).sort_values("place", kind="stable", ignore_index=True)
    table = table.drop(columns="place")
    table.attrs |= {"faults": faults, "about": f"Forecast of first-year {holdings.forecast['counted']}"}
    return table


def _from_corpus(holdings: Holdings, row: int, month: int | None) -> pd.DataFrame:
    forecasts, name = holdings.forecasts("row", row), holdings.papers.paper_id.iloc[row]
    if forecasts.empty:
        raise CitelensError(
            f"{name} has no month, or too few papers came before it. Give its file to score it as new."
        )
    if month not in (None, forecasts.month.iloc[0]):
        raise CitelensError(
            f"{name} is in the corpus, with a forecast for its own month. Give its file to choose another."
        )
    return stored(holdings, forecasts).assign(warnings=[[]])
