"""A table for people to read, and its Markdown and LaTeX forms."""

from dataclasses import dataclass, field

from citelens.io import escapes


@dataclass
class Table:
    title: str
    header: list[str] = field(default_factory=list)
    rows: list[list[str]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    numeric: bool = True  # of all columns but the first

    def markdown(self) -> str:
        escape = escapes.markdown

        def line(cells: list[str]) -> str:
            return f"| {' | '.join(map(escape, cells))} |"

        rule = ["---", *["---:" if self.numeric else "---"] * (len(self.header) - 1)]
        grid = ["\n".join(map(line, [self.header, rule, *self.rows]))] if self.rows else []
        return "\n\n".join([f"## {escape(self.title)}", *grid, *map(escape, self.notes)]) + "\n"

    def latex(self) -> str:
        escape = escapes.latex

        def line(cells: list[str]) -> str:
            return " & ".join(map(escape, cells)) + r" \\"

        caption = escape(" ".join([f"{self.title}.", *self.notes]))
        if not self.rows:
            return f"{caption}\n"
        columns = "l" + ("r" if self.numeric else "l") * (len(self.header) - 1)
        grid = [r"\hline", line(self.header), r"\hline", *map(line, self.rows), r"\hline"]
        opening = [r"\begin{table*}", r"\centering\footnotesize", rf"\begin{{tabular}}{{{columns}}}"]
        return "\n".join([*opening, *grid, r"\end{tabular}", rf"\caption{{{caption}}}", r"\end{table*}", ""])
