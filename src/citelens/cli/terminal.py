"""Print an answer for a person at a terminal.

An answer is a DataFrame with one paper to a row, and its columns show which question it answers. A forecast
has `reasons`, which are the features and sections that move its expected citations most. Every cell is a Rich
`Text`, so nothing in a title is read as markup.
"""

from itertools import groupby

import pandas as pd
from rich.console import Console
from rich.table import Table
from rich.text import Text

from citelens.io.escapes import printable
from citelens.query.forecast_text import format_forecast, format_reasons
from citelens.query.formats import Record, records
from citelens.similarity.facets import FACETS

PIPED_WIDTH = 110  # Output that goes to a pipe or a file is this many characters wide.


def show(table: pd.DataFrame) -> None:
    """Print the answer's heading, then its papers in the layout that suits the question."""
    console = Console()
    if not console.is_terminal:
        console.width = PIPED_WIDTH
    console.print(_plain_text(table.attrs["about"], "bold"))
    papers = records(table)
    if not papers:
        console.print("None was found.")
    elif "warnings" in table:  # Only `score` gives warnings.
        for paper in papers:
            _print_forecast(console, paper)
    elif "sentence" in table:  # These are suggestions for the sentences of a draft.
        by_sentence = groupby(papers, lambda paper: (paper["section"], paper["sentence"]))
        for (section, sentence), suggestions in by_sentence:
            console.print(Text("\n"), _plain_text(f"{section}: {sentence}", "italic"), sep="")
            console.print(_paper_table(list(suggestions), header=False))
    else:
        console.print(_paper_table(papers, header=True))


def _plain_text(text: str, style: str = "") -> Text:
    """Return a text that Rich shows literally, with its control characters replaced."""
    return Text(printable(text), style)


def _print_forecast(console: Console, paper: Record) -> None:
    """Print one paper's forecast in full, with five reasons and all warnings."""
    console.print(Text("\n"), _plain_text(f"{paper['paper_id']}: {paper['title']}", "bold"), sep="")
    lines = Table.grid(padding=(0, 1))
    lines.add_row(" ", f"As of {paper['as_of']}", _plain_text(format_forecast(paper)))
    lines.add_row("", "Because of", Text("\n").join(map(_plain_text, format_reasons(paper["reasons"], 5))))
    for warning in paper["warnings"]:
        lines.add_row("", "Warning", _plain_text(warning, "yellow"))
    console.print(lines)


def _paper_table(papers: list[Record], header: bool) -> Table:
    """Return a table of each paper's id, numbers and title, with two reasons or a quotation below."""
    padding = (0, 1, 0, 0) if header else (0, 1)
    table = Table(box=None, show_header=header, pad_edge=not header, padding=padding)
    table.add_column("Id", overflow="fold", max_width=26)
    for name in _numbers(papers[0]):
        table.add_column(name, justify="right", no_wrap=True)
    table.add_column("Paper", overflow="fold")
    for paper in papers:
        lines = [_plain_text(paper["title"], "bold" if header else "")]
        note = "; ".join(format_reasons(paper["reasons"], 2)) if "reasons" in paper else paper.get("passage")
        if note:
            lines.append(_plain_text(f"> {note}", "dim"))
        table.add_row(_plain_text(paper["paper_id"]), *_numbers(paper).values(), Text("\n").join(lines))
    return table


def _numbers(paper: Record) -> dict[str, str]:
    """Return a paper's cells by heading: its forecast, or its cosines in objective, method and result."""
    if "reasons" in paper:
        return {
            "Expected": f"{paper['expected']:.1f}",
            "80%": f"{paper['low']}-{paper['high']}",
            "Top 10%": f"{paper['top_chance']:.0%}",
        }
    cells = {"Score": f"{paper['score']:.2f}"}
    for facet in FACETS:
        if facet in paper:
            cells[f"{facet[:3].title()}."] = f"{paper[facet]:.2f}"
    return cells
