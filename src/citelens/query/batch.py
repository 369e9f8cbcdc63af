"""Sort what `score` is given into files, arXiv ids and corpus papers. One bad input costs only itself."""

from os import PathLike
from pathlib import Path

import pandas as pd

from citelens.corpus.schema import Row
from citelens.errors import CitelensError
from citelens.io.files import path_as_text
from citelens.parsing.folder import list_folder
from citelens.query.digest import counted_citations
from citelens.query.external_papers import ExternalPapers
from citelens.query.resolver import PaperResolver
from citelens.query.results_store import ResultsStore
from citelens.query.score import common_percentiles, score_corpus_paper, score_external_papers
from citelens.text.identifiers import canonical_id, is_arxiv_id
from citelens.text.months import format_month, parse_month


def score_all(
    results_store: ResultsStore,
    names: PaperResolver,
    inputs: list[tuple[str | PathLike[str], bool]],
    month: int | None,
) -> pd.DataFrame:
    """Each input comes with whether it is a path."""
    _ = results_store.forecast  # before any download
    files: dict[str, tuple[int, Path]] = {}  # by the name that the readers give it
    fields: dict[str, Row] = {}
    tables, faults, wanted = [], [], {}
    for place, (name, is_path) in enumerate(inputs):
        try:
            if is_path:
                found = list_folder(Path(name)).papers if Path(name).is_dir() else [Path(name)]
                files |= {path_as_text(file): (place, file) for file in found}
                faults += [f"{name} holds no files. Give a paper."] * (not found)
            elif is_arxiv_id(canonical_id(str(name))) and names.by_id(str(name)) is None:
                wanted[canonical_id(str(name))] = place
            else:
                tables.append(
                    score_corpus_paper(results_store, names.resolve(str(name)), month).assign(place=place)
                )
        except CitelensError as error:
            faults.append(str(error))
    if wanted:
        from citelens.query.download import download  # it loads the HTTP layer

        fields, lost = download([*wanted], results_store.results)
        files |= {file: (wanted[own["paper_id"]], Path(file)) for file, own in fields.items()}
        faults += lost
    if files:
        try:
            external_papers = ExternalPapers(
                results_store, names, [file for _, file in files.values()], fields
            )
            faults += external_papers.faults
            table = score_external_papers(results_store, external_papers, month)
        except CitelensError as error:
            faults.append(str(error))
        else:
            faults += table.attrs["faults"]
            names_read = external_papers.papers.file[table.index]
            tables.append(
                table.assign(place=[(files.get(f) or files[f.rpartition(":")[0]])[0] for f in names_read])
            )
    if not tables:
        raise CitelensError("\n".join(faults) or "Give at least one paper: a file, an arXiv id or a title.")
    table = pd.concat(tables).sort_values("place", kind="stable", ignore_index=True)
    table = table.drop(columns="place")
    about = f"Forecast of first-year {counted_citations(results_store, parse_month(table.as_of.max()))}"
    if table.as_of.nunique() > 1:  # Each month's model has percentiles of its own, which do not compare.
        table["percentile"] = common_percentiles(results_store, table.score.to_numpy())
        last_month = format_month(results_store.forecast["months"][-1])
        about += f". All percentiles are among the papers of the year to {last_month}"
    table.attrs = {"faults": faults, "about": about}
    return table
