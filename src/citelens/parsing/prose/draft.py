"""Collect a paper's headings, paragraphs and reference entries while a PDF or plain text is being read.

Citation markers such as "[3]" can be linked only when the whole text and the reference list are known. So the
readers fill a draft with plain strings, and convert it at the end.
"""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

from citelens.parsing.prose.bibliography import Entry
from citelens.parsing.prose.cites import is_list_incomplete, link_markers
from citelens.parsing.prose.entries import read_entries
from citelens.parsing.record import Section


@dataclass
class Draft:
    """A paper whose references are not yet parsed, and whose citation markers are not yet linked."""

    sections: list[tuple[Section, list[str]]] = field(default_factory=list)  # each with its paragraphs' texts
    entries: list[Entry] = field(default_factory=list)  # the reference lists' entries, as (label, text)
    # By a section's index, the numbered list that it cites, from 0. A list begins where the labels restart.
    cited_lists: dict[int, int] = field(default_factory=dict)

    def open_section(
        self, heading: str, number: str | None, level: int, appendix: bool, cited_list: int = 0
    ) -> None:
        """Begin a new section, to which later paragraphs are added."""
        self.sections.append((Section(heading=heading, number=number, level=level, appendix=appendix), []))
        self.cited_lists[len(self.sections) - 1] = cited_list

    def add_paragraph(self, text: str) -> None:
        """Add a paragraph to the last section, or to a new one without a heading if there is none."""
        if not self.sections:
            self.open_section("", None, 1, False)
        self.sections[-1][1].append(text)

    def fields(self) -> dict[str, Any]:
        """Parse the references, link the markers, and return the record's fields for both."""
        references = read_entries([text for _, text in self.entries])
        by_list = defaultdict(list)
        for index, section_with_texts in enumerate(self.sections):
            by_list[self.cited_lists.get(index, 0)].append(section_with_texts)
        for cited_list, sections in by_list.items():
            texts = [text for _, section_texts in sections for text in section_texts]
            paragraphs = iter(link_markers(texts, references, self._labels_of(cited_list)))
            for section, section_texts in sections:
                section.paragraphs = [next(paragraphs) for _ in section_texts]
        texts = [text for _, section_texts in self.sections for text in section_texts]
        linked = [paragraph for section, _ in self.sections for paragraph in section.paragraphs]
        return {
            "sections": [section for section, _ in self.sections],
            "references": references,
            "references_incomplete": is_list_incomplete(texts, linked, [label for label, _ in self.entries]),
        }

    def _labels_of(self, cited_list: int) -> list[str | None]:
        """Return each entry's label, but None for the numbers in lists after this one.

        Of two equal labels the later one counts, so an earlier list serves for numbers that this one lacks.
        """
        labels: list[str | None] = []
        current_list, last_number = 0, 0
        for label, _ in self.entries:
            if label and label.isdecimal():
                current_list += int(label) <= last_number
                last_number = int(label)
                label = label if current_list <= cited_list else None
            labels.append(label)
        return labels
