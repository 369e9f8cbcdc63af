"""Full-length generated papers, in any number, with the statistics that decide time and memory.

Phrases and authors follow Zipf's law, so the vocabulary grows with the corpus. A paper has about 4,000 words
in 7 sections, and 30 references: 12 to earlier papers, favouring recent and popular ones, and 18 to others.
"""

import json
from pathlib import Path
from typing import Any

import numpy as np

from citelens.io.progress import track
from citelens.text.months import format_month, parse_month

FIRST_MONTH, MONTHS = parse_month("2018-01"), 48
WORDS, PHRASES, TOPICS = 300_000, 2_000_000, 200
HEADINGS = ["Introduction", "Related Work", "Methods", "Our design", "Experiments", "Results", "Conclusion"]
SENTENCES, SENTENCE_PHRASES = 27, 7  # in a section; in a sentence
INSIDE, OUTSIDE = 12, 18


class Writer:
    def __init__(self, papers: int) -> None:
        self.random, self.papers = np.random.default_rng(0), papers
        syllables = np.array([a + b for a in "bcdfghjklmnprstvwz" for b in "aeiou"], object)
        sizes = 1 + np.minimum(3, np.log10(np.arange(WORDS) + 1) / 1.2).astype(int)
        self.words = np.array(["".join(self.random.choice(syllables, size)) for size in sizes], object)
        self.phrases = np.array([*map(" ".join, self.words[self.zipf(WORDS, (PHRASES, 3), 1.15)])], object)
        self.titles = [self.title() for _ in range(papers)]
        self.others = [self.title() for _ in range(2 * papers)]
        self.people = [f"{a.title()} {b.title()}" for a, b in self.random.choice(self.words, (2 * papers, 2))]
        self.teams = [[self.people[i] for i in self.zipf(2 * papers, 4, 0.5)] for _ in range(papers)]
        self.months = FIRST_MONTH + np.arange(papers) * MONTHS // papers
        self.topics, self.appeal = (
            self.random.integers(TOPICS, size=papers),
            self.random.lognormal(size=papers),
        )

    def zipf(self, among: int, size: Any, power: float) -> np.ndarray:
        rest = 1 - power
        return ((self.random.random(size) * (among**rest - 1) + 1) ** (1 / rest)).astype(int) - 1

    def title(self) -> str:
        return " ".join(self.words[20 + self.zipf(20_000, 8, 0.9)]).capitalize()

    def sentences(self, row: int, count: int) -> list[str]:
        picks = self.zipf(PHRASES, (count, SENTENCE_PHRASES), 1.1)
        picks[:, 0] = (picks[:, 0] + 1000 * (1 + self.topics[row])) % PHRASES
        return [" ".join(own).capitalize() for own in self.phrases[picks].tolist()]

    def references(self, row: int) -> list[dict[str, Any]]:
        pool = np.unique(row - 1 - self.random.exponential(self.papers / 4, 300).astype(int))
        pool = pool[pool >= 0]
        odds = self.appeal[pool] * np.where(self.topics[pool] == self.topics[row], 100, 1)
        cited = pool[np.argsort(self.random.exponential(size=len(pool)) / odds)[:INSIDE]]
        found = [(self.titles[i], self.teams[i], int(self.months[i] // 12)) for i in cited]
        found += [
            (self.others[i], [self.people[i]], 2005 + int(i % 12))
            for i in self.zipf(len(self.others), OUTSIDE, 0.7)
        ]
        return [
            {"key": f"b{i}", "title": title, "authors": authors, "year": year}
            for i, (title, authors, year) in enumerate(found)
        ]

    def paper(self, row: int) -> dict[str, Any]:
        references, sections = self.references(row), []
        for number, heading in enumerate(HEADINGS, 1):
            text, cites = "", []
            for place, sentence in enumerate(self.sentences(row, SENTENCES)):
                text += sentence
                if place % 7 == 0:  # half of these sentences cite several papers side by side
                    first, count = self.random.integers(len(references)), self.random.choice([1, 1, 2, 3])
                    keys = range(first, min(first + count, len(references)))
                    marker = f"[{', '.join(map(str, keys))}]"
                    cites += [[len(text) + 1, len(text) + 1 + len(marker), f"b{key}"] for key in keys]
                    text += f" {marker}"
                text += ". "
            paragraphs = [{"text": text, "cites": cites}]
            sections.append({"heading": heading, "number": str(number), "paragraphs": paragraphs})
        return {
            "id": f"generated-{row:06d}",
            "month": format_month(self.months[row]),
            "title": self.titles[row],
            "authors": self.teams[row],
            "abstract": ". ".join(self.sentences(row, 8)) + ".",
            "sections": sections,
            "references": references,
        }


def generate(papers: int, file: Path) -> None:
    writer = Writer(papers)
    with file.open("w") as lines:
        for row in track(range(papers), "papers generated", papers):
            print(json.dumps(writer.paper(row)), file=lines)
