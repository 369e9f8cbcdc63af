"""Print an answer for a person at a terminal.

An answer is a DataFrame with one paper to a row, and its columns show which question it answers. A forecast
has `reasons`, which are the features and sections that move its expected citations most. Every cell is a Rich
`Text`, so nothing in a title is read as markup.
"""

import pandas as pd
from rich.console import Console
from rich.table import Table
from rich.text import Text

from citelens.cli.forecasts import NO_VALUE, forecast_cells, print_forecast
from citelens.cli.rich_text import plain_text
from citelens.query.answers import NOTHING_SUGGESTED
from citelens.query.forecast_text import format_reasons
from citelens.query.formats import Record, byline, placed_sentence, records, title_of
from citelens.similarity.facets import FACETS

PIPED_WIDTH = 110  # Output that goes to a pipe or a file is this many characters wide.


def show(table: pd.DataFrame) -> None:
    """Print the answer's heading, then its papers in the layout that suits the question."""
    console = Console()
    if not console.is_terminal:
        console.width = PIPED_WIDTH
    console.print(plain_text(table.attrs["about"], "bold"))
    papers = records(table)
    if not papers:
        if not table.attrs["about"].startswith(NOTHING_SUGGESTED):
            console.print("None was found.")
    elif "warnings" in table:  # Only `score` gives warnings.
        for paper in papers:
            print_forecast(console, paper)
    elif "bibtex" in table:  # These are suggestions for a draft or a sentence.
        console.print(_suggestion_table(papers))
        console.print(plain_text("For their BibTeX entries, add --format bibtex.", "dim"))
    else:
        console.print(_paper_table(papers, table.attrs.get("score_name", "")))


def _suggestion_table(works: list[Record]) -> Table:
    """Return a table of each work's score and title, with its byline, its sentence and its evidence below."""
    table = Table(box=None, pad_edge=False, padding=(0, 1, 1, 0))
    table.add_column("Chance that\nit is missing", justify="right", no_wrap=True)
    table.add_column("Work", overflow="fold")
    for work in works:
        lines = [plain_text(title_of(work), "bold"), plain_text(byline(work))]
        if work["query_id"] is not None:  # A typed sentence need not be repeated.
            lines.append(plain_text(placed_sentence(work), "italic"))
        lines.append(plain_text(f"> {work['why']}", "dim"))
        table.add_row(f"{work['score']:.0%}", Text("\n").join(lines))
    return table


def _paper_table(papers: list[Record], score_name: str) -> Table:
    """Return a table of each paper's id, numbers and title, with two reasons or a quotation below."""
    table = Table(box=None, pad_edge=False, padding=(0, 1, 0, 0))
    table.add_column("Id", overflow="fold", max_width=26)
    numbers = [_numbers(paper, score_name) for paper in papers]
    names = [name for name in numbers[0] if any(cells[name] != NO_VALUE for cells in numbers)]
    for name in names:
        table.add_column(name, justify="right", no_wrap=True)
    table.add_column("Paper", overflow="fold")
    for paper, cells in zip(papers, numbers, strict=True):
        lines = [plain_text(paper["title"], "bold")]
        if note := paper.get("why") or "; ".join(format_reasons(paper.get("reasons", []), 2)):
            lines.append(plain_text(f"> {note}", "dim"))
        if paper.get("passage"):
            lines.append(plain_text(f"> {paper['passage']}", "dim"))
        table.add_row(plain_text(paper["paper_id"]), *map(cells.get, names), Text("\n").join(lines))
    return table


def _numbers(paper: Record, score_name: str) -> dict[str, str]:
    """Return a paper's cells by heading: its forecast, or its cosines in objective, method and result."""
    if "relevance" in paper:
        return {"Relevance": f"{paper['relevance']:.1f}"}
    if "reasons" in paper:
        return forecast_cells(paper)
    cells = {score_name: f"{paper['score']:.2f}"}
    for facet in FACETS:
        if facet in paper:
            cells[facet.title()] = f"{paper[facet]:.2f}"
    return cells
