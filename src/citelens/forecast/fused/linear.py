"""A fitted model's score, and its exact split into what each section and each theme adds."""

from typing import NamedTuple

import numpy as np

from citelens.forecast.fused.design import NGRAMS, Design
from citelens.forecast.fused.history import THEMES
from citelens.forecast.terms import HashedText
from citelens.forecast.vocabulary import Vocabulary
from citelens.text.parts import BODY

CLIP, USUAL_DISTANCE = 4, 0.75  # deviations
PARTS = (*THEMES, "the works that it cites")


def standardise(features: np.ndarray, centre: np.ndarray, scale: np.ndarray) -> np.ndarray:
    """Each feature, then its distance from the mean, so that its effect may bend there."""
    standard = np.clip((features - centre) * scale, -CLIP, CLIP)
    return np.hstack([np.nan_to_num(standard), np.nan_to_num(np.abs(standard), nan=USUAL_DISTANCE)])


class Linear(NamedTuple):
    centre: np.ndarray
    scale: np.ndarray
    features: np.ndarray
    works: np.ndarray
    text: np.ndarray
    usual: np.ndarray  # [part]: that of the average training paper

    def parts(self, design: Design) -> np.ndarray:
        """[paper, part]: PARTS, then the text. A paper's parts add up to its score."""
        terms = standardise(design.features, self.centre, self.scale) * self.features
        themes = [terms[:, np.tile(design.themes, 2) == theme].sum(1) for theme in range(len(THEMES))]
        return np.column_stack([*themes, design.works @ self.works, design.text @ self.text]) - self.usual

    def sections(self, design: Design, paper: int, text: HashedText, vocabulary: Vocabulary) -> np.ndarray:
        """The text's part by section, title and abstract first. A term's share goes to where it stands."""
        own = slice(*design.text.indptr[paper : paper + 2])
        columns, values = design.text.indices[own], design.text.data[own].astype(float)
        terms = text.terms(NGRAMS)
        sections = np.repeat(np.arange(len(text.bounds) - 1) // BODY, np.diff(text.bounds))
        where = np.concatenate([sections[: len(of_length)] for of_length in terms])
        found = vocabulary.columns[np.concatenate(terms)]
        places = np.searchsorted(columns, found)
        kept = np.append(columns, -1)[places] == found
        places, where = places[kept], where[kept]
        shares = values[places] / np.bincount(places)[places]
        size = len(text.bounds) // BODY
        # The average paper's part is taken off in proportion to each section's weight in the unit vector.
        mass = np.bincount(where, shares * values[places], size) if len(places) else np.eye(size)[0]
        return np.bincount(where, shares * self.text[columns[places]], size) - self.usual[-1] * mass
