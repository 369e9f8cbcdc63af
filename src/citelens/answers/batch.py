"""Sort what `score` is given into files, arXiv ids and corpus papers. One bad input costs only itself."""

from os import PathLike
from pathlib import Path

import pandas as pd

from citelens.answers.digest import counted_citations
from citelens.answers.holdings import Holdings
from citelens.answers.naming import Names
from citelens.answers.score import common_percentiles, score_corpus_paper, score_visitors
from citelens.answers.visitors import Visitors
from citelens.corpus.identifiers import canonical, is_arxiv
from citelens.corpus.schema import Row
from citelens.errors import CitelensError
from citelens.months import format_month, parse_month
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
                tables.append(
                    score_corpus_paper(holdings, names.resolve(str(name)), month).assign(place=place)
                )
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
            faults += visitors.faults
            table = score_visitors(holdings, visitors, month)
        except CitelensError as error:
            faults.append(str(error))
        else:
            faults += table.attrs["faults"]
            names_read = visitors.papers.file[table.index]
            tables.append(
                table.assign(place=[(files.get(f) or files[f.rpartition(":")[0]])[0] for f in names_read])
            )
    if not tables:
        raise CitelensError("\n".join(faults) or "Give at least one paper: a file, an arXiv id or a title.")
    table = pd.concat(tables).sort_values("place", kind="stable", ignore_index=True)
    table = table.drop(columns="place")
    about = f"Forecast of first-year {counted_citations(holdings, parse_month(table.as_of.max()))}"
    if table.as_of.nunique() > 1:  # Each month's model has percentiles of its own, which do not compare.
        table["percentile"] = common_percentiles(holdings, table.score.to_numpy())
        last_month = format_month(holdings.forecast["months"][-1])
        about += f". All percentiles are among the papers of the year to {last_month}"
    table.attrs = {"faults": faults, "about": about}
    return table
