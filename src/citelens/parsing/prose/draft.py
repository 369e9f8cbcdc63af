"""Collect a paper's headings, paragraphs and reference entries while a PDF or plain text is being read.

Citation markers such as "[3]" can be linked only when the whole text and the reference list are known. So the
readers fill a draft with plain strings, and convert it at the end.
"""

from dataclasses import dataclass, field
from typing import Any

from citelens.parsing.prose.bibliography import Entry
from citelens.parsing.prose.cites import link_markers
from citelens.parsing.prose.entries import read_entry
from citelens.parsing.record import Section


@dataclass
class Draft:
    """A paper whose references are not yet parsed, and whose citation markers are not yet linked."""

    sections: list[tuple[Section, list[str]]] = field(default_factory=list)  # each with its paragraphs' texts
    entries: list[Entry] = field(default_factory=list)  # the reference list, as (label, text)

    def open_section(self, heading: str, number: str | None, level: int, appendix: bool) -> None:
        """Begin a new section, to which later paragraphs are added."""
        self.sections.append((Section(heading=heading, number=number, level=level, appendix=appendix), []))

    def add_paragraph(self, text: str) -> None:
        """Add a paragraph to the last section, or to a new one without a heading if there is none."""
        if not self.sections:
            self.open_section("", None, 1, False)
        self.sections[-1][1].append(text)

    def fields(self) -> dict[str, Any]:
        """Parse the references, link the markers, and return the record's `sections` and `references`."""
        references = [read_entry(text, f"b{index}") for index, (_, text) in enumerate(self.entries)]
        texts = [text for _, section_texts in self.sections for text in section_texts]
        paragraphs = iter(link_markers(texts, references, [label for label, _ in self.entries]))
        for section, section_texts in self.sections:
            section.paragraphs = [next(paragraphs) for _ in section_texts]
        return {"sections": [section for section, _ in self.sections], "references": references}
