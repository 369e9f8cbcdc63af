"""The report's tables, whose cells are already text, and their Markdown and LaTeX forms."""

import re
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

from citelens.io import escapes

Record = dict[str, Any]  # one method's unformatted results, by the columns of a study's CSV file


def file_stem(title: str) -> str:
    """Return a title as lower-case words joined by hyphens. Dots and underscores of a corpus's name stay."""
    return "-".join(re.findall(r"[\w.-]+", title.lower()))


@dataclass
class Table:
    """A titled table with notes below it. One without rows shows only its title and its notes."""

    title: str
    header: list[str] = field(default_factory=list)
    rows: list[list[str]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    numeric: bool = True  # whether all columns but the first hold numbers, and so are aligned to the right
    groups: list[str] = field(default_factory=list)  # each row's group, if the rows are grouped

    @property
    def name(self) -> str:
        """The title in a form that can name a file and a LaTeX label."""
        return file_stem(self.title)

    def row_groups(self) -> list[tuple[str, list[list[str]]]]:
        """Return each group's heading with its rows. Without groups, there is one whose heading is empty."""
        pairs = zip(self.groups or [""] * len(self.rows), self.rows, strict=True)
        return [
            (group, [row for _, row in members]) for group, members in groupby(pairs, lambda pair: pair[0])
        ]

    def markdown(self) -> str:
        """Return the table as a Markdown section, with its text escaped."""

        def line(cells: list[str]) -> str:
            return f"| {' | '.join(escapes.markdown(cell) for cell in cells)} |"

        blocks = [f"## {escapes.markdown(self.title)}"]
        if self.rows:
            alignment = "---:" if self.numeric else "---"
            rule = ["---"] + [alignment] * (len(self.header) - 1)
            lines = [line(self.header), line(rule)]
            for group, rows in self.row_groups():
                if group:
                    lines.append(f"| **{group}** {'| ' * (len(self.header) - 1)}|")
                lines += map(line, rows)
            blocks.append("\n".join(lines))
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
        body = []
        for group, rows in self.row_groups():
            if group:
                body.append(rf"\multicolumn{{{len(self.header)}}}{{l}}{{\emph{{{escapes.latex(group)}}}}} \\")
            body += map(line, rows)
        lines = [
            r"\begin{table*}",
            r"\centering\footnotesize",
            rf"\begin{{tabular}}{{{columns}}}",
            r"\hline",
            line(self.header),
            r"\hline",
            *body,
            r"\hline",
            r"\end{tabular}",
            rf"\caption{{{caption}}}",
            rf"\label{{tab:{self.name}}}",
            r"\end{table*}",
        ]
        return "\n".join(lines) + "\n"
