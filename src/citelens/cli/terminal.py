"""An answer for a person at a terminal. Cells are `Text`, so nothing in a title is read as markup."""

from itertools import groupby

import pandas as pd
from rich.console import Console
from rich.table import Table
from rich.text import Text

from citelens.io.escapes import printable
from citelens.query.formats import Record, records, spell_forecast, spell_reasons
from citelens.similarity.facets import FACETS

PIPED_WIDTH = 110


def _text(text: str, style: str = "") -> Text:
    return Text(printable(text), style)


def show(table: pd.DataFrame) -> None:
    console, papers = Console(), records(table)
    if not console.is_terminal:
        console.width = PIPED_WIDTH
    console.print(_text(table.attrs["about"], "bold"))
    if not papers:
        console.print("None was found.")
    elif "warnings" in table:
        for paper in papers:
            _forecast(console, paper)
    elif "sentence" in table:
        for (section, sentence), own in groupby(papers, lambda paper: (paper["section"], paper["sentence"])):
            console.print(Text("\n"), _text(f"{section}: {sentence}", "italic"), sep="")
            console.print(_table(list(own), header=False))
    else:
        console.print(_table(papers, header=True))


def _forecast(console: Console, paper: Record) -> None:
    console.print(Text("\n"), _text(f"{paper['paper_id']}: {paper['title']}", "bold"), sep="")
    lines = Table.grid(padding=(0, 1))
    lines.add_row(" ", f"As of {paper['as_of']}", _text(spell_forecast(paper)))
    lines.add_row("", "Because of", Text("\n").join(map(_text, spell_reasons(paper["reasons"], 5))))
    for warning in paper["warnings"]:
        lines.add_row("", "Warning", _text(warning, "yellow"))
    console.print(lines)


def _table(papers: list[Record], header: bool) -> Table:
    def figures(paper: Record) -> dict[str, str]:
        if "reasons" in paper:
            interval = f"{paper['low']}-{paper['high']}"
            return {
                "Expected": f"{paper['expected']:.1f}",
                "80%": interval,
                "Top 10%": f"{paper['top_chance']:.0%}",
            }
        return {"Score": f"{paper['score']:.2f}"} | {
            f"{f[:3].title()}.": f"{paper[f]:.2f}" for f in FACETS if f in paper
        }

    table = Table(
        box=None, show_header=header, pad_edge=not header, padding=(0, 1, 0, 0) if header else (0, 1)
    )
    table.add_column("Id", overflow="fold", max_width=26)
    for name in figures(papers[0]):
        table.add_column(name, justify="right", no_wrap=True)
    table.add_column("Paper", overflow="fold")
    for paper in papers:
        why = "; ".join(spell_reasons(paper["reasons"], 2)) if "reasons" in paper else paper.get("passage")
        lines = [_text(paper["title"], "bold" if header else ""), *[_text(f"> {why}", "dim")] * bool(why)]
        table.add_row(_text(paper["paper_id"]), *figures(paper).values(), Text("\n").join(lines))
    return table
