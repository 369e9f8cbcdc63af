"""The report's tables, whose cells are already text, and their Markdown and LaTeX forms."""

from dataclasses import dataclass, field
from typing import Any

from citelens.io import escapes

Record = dict[str, Any]  # one method's unformatted results, by the columns of a study's CSV file


@dataclass
class Table:
    """A titled table with notes below it. One without rows shows only its title and its notes."""

    title: str
    header: list[str] = field(default_factory=list)
    rows: list[list[str]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    numeric: bool = True  # whether all columns but the first hold numbers, and so are aligned to the right

    def markdown(self) -> str:
        """Return the table as a Markdown section, with its text escaped."""

        def line(cells: list[str]) -> str:
            return f"| {' | '.join(escapes.markdown(cell) for cell in cells)} |"

        blocks = [f"## {escapes.markdown(self.title)}"]
        if self.rows:
            alignment = "---:" if self.numeric else "---"
            rule = ["---"] + [alignment] * (len(self.header) - 1)
            blocks.append("\n".join(line(cells) for cells in [self.header, rule, *self.rows]))
        blocks += [escapes.markdown(note) for note in self.notes]
        return "\n\n".join(blocks) + "\n"

    def latex(self) -> str:
        """Return the table as a LaTeX float whose caption holds the title and the notes."""

        def line(cells: list[str]) -> str:
            return " & ".join(escapes.latex(cell) for cell in cells) + r" \\"

        caption = escapes.latex(" ".join([f"{self.title}.", *self.notes]))
        if not self.rows:
            return f"{caption}\n"
        alignment = "r" if self.numeric else "l"
        columns = "l" + alignment * (len(self.header) - 1)
        lines = [
            r"\begin{table*}",
            r"\centering\footnotesize",
            rf"\begin{{tabular}}{{{columns}}}",
            r"\hline",
            line(self.header),
            r"\hline",
            *(line(row) for row in self.rows),
            r"\hline",
            r"\end{tabular}",
            rf"\caption{{{caption}}}",
            r"\end{table*}",
        ]
        return "\n".join(lines) + "\n"
