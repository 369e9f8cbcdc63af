"""The demo corpus: generated papers with planted signal, and no real finding.

Each paper has an objective, a method and a result, each with words of its own that fill the matching
sections. An enumeration lists earlier papers that share the facet of the section it stands in. A hidden
quality draws citations and shows in the wording of the sections, but never in the title or the abstract.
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
TOPICS = [
    [words.split() for words in facet.split(", ")]
    for facet in (
        "translation language bilingual, speech audio voice, protein enzyme molecule, weather climate storm, "
        "traffic road vehicle, music melody rhythm, crop soil harvest, galaxy star telescope",
        "tree branch forest, graph node edge, kernel margin vector, sampling chain random, "
        "network layer neuron, rule logic grammar, cluster distance centre, search beam path",
        "faster speed seconds, smaller memory compact, accurate precision errors, stable robust noise, "
        "cheaper cost budget, simpler readable clear, general transfer domains, safer risk failures",
    )
]
HEADINGS = ("Introduction", "Methods", "Results")
OTHER_HEADINGS = ("Why this matters", "How it works", "What we saw")  # in no heading table
CUES = [
    words.split()
    for words in (
        "problem goal question challenge need important open study",
        "use apply build compute train define procedure algorithm",
        "observe measure compare report score table show outcome",
    )
]
WEAK, STRONG = (
    ["minor", "limited", "narrow", "partial", "modest"],
    ["novel", "major", "powerful", "broad", "public"],
)
_AUTHOR = "Synthetic Author"
FILLER = ["the", "a", "of", "in", "for", "with", "this", "our", "and", "on"]


def generate_papers(settings: Synthetic) -> Iterator[dict[str, Any]]:
    return map(_Writer(settings).paper, range(settings.papers))


def generate_corpus(settings: Synthetic, out: Path) -> None:
    """Every fourth paper is a PDF and the others are HTML, so that the demo goes through the real readers."""
    out.mkdir(parents=True, exist_ok=True)
    months = []
    for row, fields in enumerate(generate_papers(settings)):
        paper = Paper(**fields)
        write, ending = (write_html, "html") if row % 4 else (write_pdf, "pdf")
        write(paper, out / f"{paper.id}.{ending}")
        months.append((paper.id, paper.month, paper.version))
    write_csv(out / "metadata.csv", ["id", "month", "version"], months)


class _Writer:
    def __init__(self, settings: Synthetic) -> None:
        self.random = np.random.default_rng(settings.seed)
        self.months = FIRST_MONTH + np.arange(settings.papers) * settings.months // settings.papers
        self.topics = self.random.integers(len(TOPICS[0]), size=(settings.papers, len(TOPICS)))
        self.quality = self.random.normal(size=settings.papers)

    def title(self, row: int) -> str:
        objective, method, result = (TOPICS[facet][topic][0] for facet, topic in enumerate(self.topics[row]))
        return f"Synthetic paper {row}: {result} {method} methods for {objective}"

    def paper(self, row: int) -> dict[str, Any]:
        cited: dict[int, int] = {}  # row -> number in the reference list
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
                    "title": self.title(r),
                    "authors": [_AUTHOR],
                    "year": int(self.months[r] // 12),
                }
                for r, number in cited.items()
            ],
        }

    def section(self, row: int, facet: int, cited: dict[int, int]) -> dict[str, Any]:
        strong = 1 / (1 + np.exp(-2 * self.quality[row]))
        opening = ""
        for _ in range(4):
            tone = [self.pick(STRONG if self.random.random() < strong else WEAK) for _ in range(2)]
            opening += f"{self.sentence(row, facet)} {' '.join(tone)}. "
        paragraphs = [
            {"text": opening.strip()},
            *(self.citing(row, facet, cited, size) for size in (1, 2, 3)),
        ]
        heading = (OTHER_HEADINGS if self.random.random() < 0.15 else HEADINGS)[facet]
        return {"heading": heading, "number": str(facet + 1), "paragraphs": paragraphs}

    def citing(self, row: int, facet: int, cited: dict[int, int], size: int) -> dict[str, Any]:
        """A sentence that cites `size` earlier papers, favouring recent ones of high quality."""
        earlier = np.flatnonzero(self.topics[:row, facet] == self.topics[row, facet])
        text, cites = self.sentence(row, facet), []
        if len(earlier) >= size:
            appeal = np.exp(self.quality[earlier] - (self.months[row] - self.months[earlier]) / 12)
            chosen = self.random.choice(earlier, size, replace=False, p=appeal / appeal.sum())
            numbers = [cited.setdefault(int(other), len(cited) + 1) for other in chosen]
            marker = f"[{', '.join(map(str, numbers))}]"
            cites = [[len(text) + 1, len(text) + 1 + len(marker), f"b{number}"] for number in numbers]
            text += f" {marker}"
        return {"text": text + ".", "cites": cites}

    def sentence(self, row: int, facet: int) -> str:
        topic = TOPICS[facet][self.topics[row, facet]]
        return " ".join(map(self.pick, (FILLER, CUES[facet], FILLER, topic, CUES[facet], topic))).capitalize()

    def pick(self, words: list[str]) -> str:
        return words[self.random.integers(len(words))]
