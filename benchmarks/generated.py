"""Generate any number of full-length papers, with the statistics that decide a run's time and memory.

Phrases and authors follow Zipf's law, so the vocabulary grows with the corpus. A paper has about 4,000 words
in 7 sections, and 30 references: 12 to earlier papers, favouring recent and popular ones, and 18 to others.
A row is a paper's position in order of date.
"""

import json
from pathlib import Path
from typing import Any

import numpy as np

from citelens.io.progress import track
from citelens.text.months import format_month, parse_month

FIRST_MONTH = parse_month("2018-01")
MONTHS = 48  # The papers are spread evenly over this many months.
WORDS = 300_000  # This is the size of the vocabulary.
PHRASES = 2_000_000  # Sentences are made of this many distinct phrases, each of three words.
TOPICS = 200
HEADINGS = ["Introduction", "Related Work", "Methods", "Our design", "Experiments", "Results", "Conclusion"]
SECTION_SENTENCES = 27
SENTENCE_PHRASES = 7
CORPUS_REFERENCES = 12
OUTSIDE_REFERENCES = 18


class PaperGenerator:
    """Draws the vocabulary, titles and authors at the start, and each paper's text when it is asked for."""

    def __init__(self, papers: int) -> None:
        self.random = np.random.default_rng(0)
        self.n_papers = papers
        syllables = np.array([a + b for a in "bcdfghjklmnprstvwz" for b in "aeiou"], object)
        # Rarer words have more syllables, from one to four.
        sizes = 1 + np.minimum(3, np.log10(np.arange(WORDS) + 1) / 1.2).astype(int)
        self.words = np.array(["".join(self.random.choice(syllables, size)) for size in sizes], object)
        self.phrases = np.array([*map(" ".join, self.words[self.zipf(WORDS, (PHRASES, 3), 1.15)])], object)
        self.titles = [self.title() for _ in range(papers)]
        self.outside_titles = [self.title() for _ in range(2 * papers)]
        self.people = [f"{a.title()} {b.title()}" for a, b in self.random.choice(self.words, (2 * papers, 2))]
        self.teams = [[self.people[i] for i in self.zipf(2 * papers, 4, 0.5)] for _ in range(papers)]
        self.months = FIRST_MONTH + np.arange(papers) * MONTHS // papers
        self.topics = self.random.integers(TOPICS, size=papers)
        self.popularity = self.random.lognormal(size=papers)

    def zipf(self, n_values: int, size: Any, power: float) -> np.ndarray:
        """Draw integers below `n_values`, with probabilities that fall as this power of their rank."""
        exponent = 1 - power
        return ((self.random.random(size) * (n_values**exponent - 1) + 1) ** (1 / exponent)).astype(int) - 1

    def title(self) -> str:
        """Return a title of eight words, without the most frequent ones."""
        return " ".join(self.words[20 + self.zipf(20_000, 8, 0.9)]).capitalize()

    def sentences(self, row: int, count: int) -> list[str]:
        """Return random sentences, each of which opens with a phrase that depends on the paper's topic."""
        picks = self.zipf(PHRASES, (count, SENTENCE_PHRASES), 1.1)
        picks[:, 0] = (picks[:, 0] + 1000 * (1 + self.topics[row])) % PHRASES
        return [" ".join(phrases).capitalize() for phrases in self.phrases[picks].tolist()]

    def references(self, row: int) -> list[dict[str, Any]]:
        """Return the paper's reference list. Earlier papers of its topic are 100 times as likely in it."""
        pool = np.unique(row - 1 - self.random.exponential(self.n_papers / 4, 300).astype(int))
        pool = pool[pool >= 0]
        odds = self.popularity[pool] * np.where(self.topics[pool] == self.topics[row], 100, 1)
        # Sorting exponential draws over the odds gives a weighted sample without replacement.
        cited = pool[np.argsort(self.random.exponential(size=len(pool)) / odds)[:CORPUS_REFERENCES]]
        found = [(self.titles[i], self.teams[i], int(self.months[i] // 12)) for i in cited]
        found += [
            (self.outside_titles[i], [self.people[i]], 2005 + int(i % 12))
            for i in self.zipf(len(self.outside_titles), OUTSIDE_REFERENCES, 0.7)
        ]
        return [
            {"key": f"b{i}", "title": title, "authors": authors, "year": year}
            for i, (title, authors, year) in enumerate(found)
        ]

    def paper(self, row: int) -> dict[str, Any]:
        """Return the paper's record. Every seventh sentence has a citation marker."""
        references = self.references(row)
        sections = []
        for number, heading in enumerate(HEADINGS, 1):
            text = ""
            cites = []
            for position, sentence in enumerate(self.sentences(row, SECTION_SENTENCES)):
                text += sentence
                if position % 7 == 0:  # Half of these sentences cite several papers side by side.
                    first = self.random.integers(len(references))
                    count = self.random.choice([1, 1, 2, 3])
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
    """Write this many paper records to a JSON Lines file."""
    generator = PaperGenerator(papers)
    with file.open("w") as lines:
        for row in track(range(papers), "papers generated", papers):
            print(json.dumps(generator.paper(row)), file=lines)
