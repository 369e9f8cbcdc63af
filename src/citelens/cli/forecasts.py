"""Print citation forecasts at a terminal: in full for `score`, or as the cells of a table of papers."""

from rich.console import Console
from rich.table import Table
from rich.text import Text

from citelens.cli.rich_text import plain_text
from citelens.query.forecast_text import (
    Record,
    format_forecast,
    format_later,
    format_product,
    format_without_authors,
)

NO_VALUE = "-"
N_REASONS = 5  # This many reasons are named, and the others make one factor.


def print_forecast(console: Console, paper: Record) -> None:
    """Print one paper's first-day forecast with its reasons, then what is known since, and all warnings."""
    console.print(Text("\n"), plain_text(f"{paper['paper_id']}: {paper['title']}", "bold"), sep="")
    grid = Table.grid(padding=(0, 1))
    grid.add_column(width=1)  # This indents the lines.
    grid.add_column(no_wrap=True)
    grid.add_column(overflow="fold")

    def add_line(label: str, text: str, style: str = "") -> None:
        grid.add_row(" ", plain_text(label), plain_text(text, style))

    add_line(f"As of {paper['as_of']}", format_forecast(paper))
    if without_authors := format_without_authors(paper):
        add_line("Without authors", without_authors)
    for index, phrase in enumerate(format_product(paper, N_REASONS)):
        add_line("" if index else "Because of", phrase)
    for label, text in format_later(paper):
        add_line(label, text, "bold")
    for warning in paper["warnings"]:
        add_line("Warning", warning, "yellow")
    console.print(grid)


def forecast_cells(paper: Record) -> dict[str, str]:
    """Return a forecast's cells by heading. A model that gives no counts has a percentile in their place."""
    cells = dict.fromkeys(["Expected", "80% range", "Top 10%", "Percentile"], NO_VALUE)
    if paper.get("expected") is not None:
        cells["Expected"] = f"{paper['expected']:.1f}"
    elif paper.get("percentile") is not None:
        cells["Percentile"] = f"{int(paper['percentile'])}"
    if paper.get("low") is not None:
        cells["80% range"] = f"{paper['low']:.0f}-{paper['high']:.0f}"
    if paper.get("top_chance") is not None:
        cells["Top 10%"] = f"{paper['top_chance']:.0%}"
    return cells
