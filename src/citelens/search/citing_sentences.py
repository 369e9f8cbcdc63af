"""Read the sentences in which papers cite others, with the words that stand just before each marker.

Those words are the citation's anchor text. They often name the cited paper, as in "ResNet [12]".
"""

import re
from collections.abc import Callable, Iterator
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from citelens.corpus.view import OUTSIDE, Corpus
from citelens.parsing.markers import MASK, MAX_ASIDE_CHARS

ANCHOR_WORDS = 6
# "Okoro et al. [3]" is masked twice, but is one citation.
_MASKS = re.compile(rf"{re.escape(MASK)}(?:[\s,;()\[\]]*{re.escape(MASK)})*")


class CitingSentence(NamedTuple):
    """One citation of one work in a sentence, a caption or a table."""

    citing: int
    cited: int  # This is OUTSIDE for a work that is not in the corpus.
    text: str  # This is the sentence without its markers, if it is prose and cites a corpus paper.
    anchor: str  # This is empty if it is unknown which of the sentence's markers is this citation's.
    n_in_marker: int  # The marker cites this many works, as "[3, 7]" cites two.
    n_in_sentence: int


def citing_sentences(
    corpus: Corpus, number_cited: Callable[[pa.Table], np.ndarray] | None = None
) -> Iterator[CitingSentence]:
    """Yield the citations in the texts that were known in this view of the corpus.

    Those of works outside the corpus serve only to learn names, so they are kept only if they stand alone.
    `number_cited` may give other numbers than rows to what some lines of the table of mentions cite.
    """
    is_known = np.append(corpus.papers.text_known.to_numpy() <= corpus.until, False)  # OUTSIDE is the last.
    file = pq.ParquetFile(corpus.folder / "mentions.parquet")
    for group in range(file.num_row_groups):
        table = file.read_row_group(group, use_threads=False)
        table = table.filter(is_known[corpus.rows(table["paper_id"])])
        all_cited = number_cited(table) if number_cited else corpus.rows(table["cited_id"])
        mentions = zip(
            corpus.rows(table["paper_id"]).tolist(),
            *(table[column].to_pylist() for column in ("sentence", "context", "enumeration", "start")),
            all_cited.tolist(),
            strict=True,
        )
        for (citing, sentence, context), in_sentence in groupby(mentions, itemgetter(0, 1, 2)):
            markers: dict[Any, list[int]] = {}
            for *_, enumeration, start, cited in in_sentence:
                marker = ("start", start) if enumeration is None else ("enumeration", enumeration)
                markers.setdefault(marker, []).append(OUTSIDE if cited == citing else cited)
            yield from _citations(citing, context, list(markers.values()), is_aside=sentence is None)


def _citations(
    citing: int, context: str, markers: list[list[int]], is_aside: bool
) -> Iterator[CitingSentence]:
    """Yield the citations of one sentence, given the rows that each of its markers cites, in order."""
    before_masks = _MASKS.split(context)[:-1]
    is_cut_short = is_aside and len(context) == MAX_ASIDE_CHARS and len(before_masks) < len(markers)
    if len(before_masks) != len(markers) and not is_cut_short:
        before_masks = []
    cites_corpus = any(cited != OUTSIDE for rows in markers for cited in rows)
    text = _MASKS.sub(" ", context) if cites_corpus and not is_aside else ""
    n_in_sentence = sum(map(len, markers))
    for position, rows in enumerate(markers):
        words = before_masks[position].split() if position < len(before_masks) else []
        anchor = " ".join(words[-ANCHOR_WORDS:])
        for cited in rows:
            if cited != OUTSIDE or len(rows) == 1:
                yield CitingSentence(citing, cited, text, anchor, len(rows), n_in_sentence)
