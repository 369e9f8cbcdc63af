"""Generate the demo's corpus: synthetic papers with planted signal, and no real finding.

Each paper has three facets: an objective, a method and a result. Each facet has one of eight topics, whose
words fill the matching section. Papers that a section cites side by side share that section's topic, which
is the signal for similarity. A hidden quality attracts citations and shows in the wording of the sections,
but never in the title or the abstract, which is the signal for forecasting.

A row is a paper's position in order of date, and a month is the integer `12 * year + month - 1`.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from citelens.config.corpora import Synthetic
from citelens.demo.typeset import write_html, write_pdf
from citelens.io.spreadsheet import write_csv
from citelens.parsing.record import Paper
from citelens.text.months import format_month, parse_month

FIRST_MONTH = parse_month("2018-01")
# TOPICS[facet][topic] has the words of that topic.
TOPICS = [
    [
        ["translation", "language", "bilingual"],
        ["speech", "audio", "voice"],
        ["protein", "enzyme", "molecule"],
        ["weather", "climate", "storm"],
        ["traffic", "road", "vehicle"],
        ["music", "melody", "rhythm"],
        ["crop", "soil", "harvest"],
        ["galaxy", "star", "telescope"],
    ],
    [
        ["tree", "branch", "forest"],
        ["graph", "node", "edge"],
        ["kernel", "margin", "vector"],
        ["sampling", "chain", "random"],
        ["network", "layer", "neuron"],
        ["rule", "logic", "grammar"],
        ["cluster", "distance", "centre"],
        ["search", "beam", "path"],
    ],
    [
        ["faster", "speed", "seconds"],
        ["smaller", "memory", "compact"],
        ["accurate", "precision", "errors"],
        ["stable", "robust", "noise"],
        ["cheaper", "cost", "budget"],
        ["simpler", "readable", "clear"],
        ["general", "transfer", "domains"],
        ["safer", "risk", "failures"],
    ],
]
HEADINGS = ("Introduction", "Methods", "Results")  # There is one section for each facet.
UNUSUAL_HEADINGS = ("Why this matters", "How it works", "What we saw")  # No table of headings has these.
UNUSUAL_HEADING_RATE = 0.15
# CUES[facet] has the words that mark a sentence as being about that facet, whatever its topic.
CUES = [
    ["problem", "goal", "question", "challenge", "need", "important", "open", "study"],
    ["use", "apply", "build", "compute", "train", "define", "procedure", "algorithm"],
    ["observe", "measure", "compare", "report", "score", "table", "show", "outcome"],
]
WEAK = [
    "minor",
    "limited",
    "narrow",
    "partial",
    "modest",
]  # These words are likelier in a paper of low quality.
STRONG = [
    "novel",
    "major",
    "powerful",
    "broad",
    "public",
]  # These words are likelier in a paper of high quality.
FILLER = ["the", "a", "of", "in", "for", "with", "this", "our", "and", "on"]
_AUTHOR = "Synthetic Author"


def generate_papers(settings: Synthetic) -> Iterator[dict[str, Any]]:
    """Return an iterator over the paper records, in order of date. The seed determines them all."""
    return map(_PaperGenerator(settings).paper, range(settings.papers))


def generate_corpus(settings: Synthetic, out: Path) -> None:
    """Write the papers as files into the folder `out`, with a table of their dates.

    Every fourth paper is a PDF and the others are HTML, so that the demo goes through the real parsers.
    """
    out.mkdir(parents=True, exist_ok=True)
    metadata = []
    for row, fields in enumerate(generate_papers(settings)):
        paper = Paper(**fields)
        if row % 4 == 0:
            write_pdf(paper, out / f"{paper.id}.pdf")
        else:
            write_html(paper, out / f"{paper.id}.html")
        metadata.append((paper.id, paper.month, paper.version))
    write_csv(out / "metadata.csv", ["id", "month", "version"], metadata)


class _PaperGenerator:
    """Draws each paper's month, topics and quality at the start, and its text when it is asked for.

    All draws come from one random stream, so the papers must be generated in order to be reproducible.
    """

    def __init__(self, settings: Synthetic) -> None:
        self.random = np.random.default_rng(settings.seed)
        self.months = FIRST_MONTH + np.arange(settings.papers) * settings.months // settings.papers
        self.topics = self.random.integers(len(TOPICS[0]), size=(settings.papers, len(TOPICS)))
        self.quality = self.random.normal(size=settings.papers)

    def title(self, row: int) -> str:
        """Return a title that names the paper's three topics."""
        objective, method, result = (TOPICS[facet][topic][0] for facet, topic in enumerate(self.topics[row]))
        return f"Synthetic paper {row}: {result} {method} methods for {objective}"

    def paper(self, row: int) -> dict[str, Any]:
        """Return the paper's record, with one section for each facet."""
        cited: dict[int, int] = {}  # It maps a cited paper's row to its number in the reference list.
        sections = [self.section(row, facet, cited) for facet in range(len(TOPICS))]
        return {
            "id": f"synthetic-{row:06d}",
            "month": format_month(self.months[row]),
            "version": 1,
            "title": self.title(row),
            "authors": [_AUTHOR],
            "abstract": " ".join(self.sentence(row, facet) + "." for facet in range(len(TOPICS))),
            "sections": sections,
            "references": [
                {
                    "key": f"b{number}",
                    "title": self.title(other),
                    "authors": [_AUTHOR],
                    "year": int(self.months[other] // 12),
                }
                for other, number in cited.items()
            ],
        }

    def section(self, row: int, facet: int, cited: dict[int, int]) -> dict[str, Any]:
        """Return a section. Its first paragraph shows the quality, and the others cite 1, 2 and 3 papers."""
        strong_probability = 1 / (1 + np.exp(-2 * self.quality[row]))
        opening = ""
        for _ in range(4):
            tone = [
                self.pick(STRONG if self.random.random() < strong_probability else WEAK) for _ in range(2)
            ]
            opening += f"{self.sentence(row, facet)} {' '.join(tone)}. "
        paragraphs = [
            {"text": opening.strip()},
            *(self.citing_paragraph(row, facet, cited, size) for size in (1, 2, 3)),
        ]
        headings = UNUSUAL_HEADINGS if self.random.random() < UNUSUAL_HEADING_RATE else HEADINGS
        return {"heading": headings[facet], "number": str(facet + 1), "paragraphs": paragraphs}

    def citing_paragraph(self, row: int, facet: int, cited: dict[int, int], size: int) -> dict[str, Any]:
        """Return a sentence that cites `size` earlier papers of the same topic, and add them to `cited`.

        Recent papers of high quality are favoured. If too few papers have the topic, it cites none.
        """
        earlier = np.flatnonzero(self.topics[:row, facet] == self.topics[row, facet])
        text = self.sentence(row, facet)
        cites = []
        if len(earlier) >= size:
            weights = np.exp(self.quality[earlier] - (self.months[row] - self.months[earlier]) / 12)
            chosen = self.random.choice(earlier, size, replace=False, p=weights / weights.sum())
            numbers = [cited.setdefault(int(other), len(cited) + 1) for other in chosen]
            marker = f"[{', '.join(map(str, numbers))}]"
            start = len(text) + 1
            cites = [[start, start + len(marker), f"b{number}"] for number in numbers]
            text += f" {marker}"
        return {"text": text + ".", "cites": cites}

    def sentence(self, row: int, facet: int) -> str:
        """Return six random words, with cues for the facet and words of the paper's topic."""
        topic = TOPICS[facet][self.topics[row, facet]]
        template = (FILLER, CUES[facet], FILLER, topic, CUES[facet], topic)
        return " ".join(map(self.pick, template)).capitalize()

    def pick(self, words: list[str]) -> str:
        """Return one of the words at random."""
        return words[self.random.integers(len(words))]
