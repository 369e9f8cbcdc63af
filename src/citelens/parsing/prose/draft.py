"""A paper as headings, paragraphs and reference entries, before its markers are linked."""

from dataclasses import dataclass, field
from typing import Any

from citelens.parsing.prose.bibliography import Entry
from citelens.parsing.prose.cites import link_markers
from citelens.parsing.prose.entries import read_entry
from citelens.parsing.record import Section


@dataclass
class Draft:
    sections: list[tuple[Section, list[str]]] = field(default_factory=list)
    entries: list[Entry] = field(default_factory=list)

    def open_section(self, heading: str, number: str | None, level: int, appendix: bool) -> None:
        self.sections.append((Section(heading=heading, number=number, level=level, appendix=appendix), []))

    def add_paragraph(self, text: str) -> None:
        if not self.sections:
            self.open_section("", None, 1, False)
        self.sections[-1][1].append(text)

    def fields(self) -> dict[str, Any]:
        """The record's `sections` and `references`."""
        references = [read_entry(text, f"b{index}") for index, (_, text) in enumerate(self.entries)]
        texts = [text for _, own in self.sections for text in own]
        paragraphs = iter(link_markers(texts, references, [label for label, _ in self.entries]))
        for section, own in self.sections:
            section.paragraphs = [next(paragraphs) for _ in own]
        return {"sections": [section for section, _ in self.sections], "references": references}
