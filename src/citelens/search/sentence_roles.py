"""Tell which sentences of an abstract give its background, objective, method and result.

Two logistic regressions run in turn. The first reads a sentence's words and its position, and the second adds
what the first made of the other sentences. Where an abstract has headings, such as "Methods:", they decide.
The classifier reads only words, so it serves with any sentence encoder, and without one.

The weights in sentence_roles.npz were fitted by benchmarks/fit_sentence_roles.py on CSAbstruct (Cohan,
Beltagy, King, Dalvi and Weld, "Pretrained Language Models for Sequential Sentence Classification", EMNLP
2019; Apache License 2.0).
"""

import re
from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from citelens.text.tokenizer import tokenize

ROLES = ("background", "objective", "method", "result", "other")
WEIGHTS_FILE = Path(__file__).with_name("sentence_roles.npz")
N_POSITION_BINS = 6
_SELF_REFERENCES = frozenset(["we", "our", "here", "paper", "study", "propose", "proposed"])
# A heading starts with one of these words, as "Materials and methods" and "Main conclusions" do.
_HEADING_STARTS = {
    "background": "background|context|introduction|importance|motivation|rationale",
    "objective": "aims?|goals?|hypothesis|objectives?|purposes?|questions?",
    "method": "(?:study |research )?design|approach|data sources|interventions?|location|main outcomes?|"
    "materials?|measurements|method(?:s|ology)?|participants|patients|settings?|subjects",
    "result": "(?:main |key |principal )?(?:conclusions?|findings|results?)|discussion|implications|"
    "interpretation|significance",
    "other": "availability|contact|funding|keywords|(?:clinical )?trial registration",
}
# It ends at a colon or a full stop, or, as some databases print it, at the capital of the sentence after it.
_HEADING = re.compile(
    "(?i:"
    + "|".join(f"(?P<{role}>{starts})" for role, starts in _HEADING_STARTS.items())
    + r")(?i:(?:(?: and | & |, |/)\w+(?: \w+)??){0,3})(?: ?:|\.$| [-–—] | (?=[A-Z][a-z ]))"
)
MIN_HEADED_ROLES = 2  # With headings of fewer roles, the abstract only happens to use such a word.


class RoleClassifier(NamedTuple):
    """The weights of the two regressions. The last row of each is its intercept."""

    features: dict[str, int]  # the row of each feature in `sentence_weights`
    sentence_weights: np.ndarray  # [feature + 1, role]
    context_weights: np.ndarray  # [column of `context_features` + 1, role]

    def predict(self, sentences: Sequence[str]) -> np.ndarray:
        """Return the [sentence, role] probabilities for one abstract, without regard to its headings."""
        logits = np.tile(self.sentence_weights[-1], (len(sentences), 1))
        for position, values in enumerate(sentence_features(sentences)):
            known = [name for name in values if name in self.features]
            weights = self.sentence_weights[[self.features[name] for name in known]]
            logits[position] += np.array([values[name] for name in known]) @ weights
        context = context_features(_softmax(logits))
        return _softmax(context @ self.context_weights[:-1] + self.context_weights[-1])

    def save(self, file: Path) -> None:
        """Write the weights, with the features' names as lines of UTF-8."""
        np.savez_compressed(
            file,
            features=np.frombuffer("\n".join(self.features).encode(), np.uint8),
            sentence_weights=self.sentence_weights.astype(np.float16),
            context_weights=self.context_weights.astype(np.float32),
        )


@cache
def shipped_classifier() -> RoleClassifier:
    """Return the classifier that comes with the package."""
    with np.load(WEIGHTS_FILE) as saved:
        names = saved["features"].tobytes().decode().split("\n")
        features = {name: row for row, name in enumerate(names)}
        return RoleClassifier(features, saved["sentence_weights"].astype(float), saved["context_weights"])


def sentence_roles(sentences: Sequence[str]) -> np.ndarray:
    """Return the [sentence, role] probabilities for the sentences of one abstract."""
    if not sentences:
        return np.zeros((0, len(ROLES)))
    probabilities = shipped_classifier().predict(sentences)
    for position, role in enumerate(roles_by_heading(sentences)):
        if role:
            probabilities[position] = [name == role for name in ROLES]
    return probabilities


def roles_by_heading(sentences: Sequence[str]) -> list[str | None]:
    """Return the role of the heading that each sentence stands under, or None where there is none."""
    roles, role = [], None
    for sentence in sentences:
        if heading := _HEADING.match(sentence):
            role = heading.lastgroup
        roles.append(role)
    return roles if len(set(roles) - {None}) >= MIN_HEADED_ROLES else [None] * len(roles)


def without_heading(sentence: str) -> str:
    """Return the sentence without a heading at its start."""
    heading = _HEADING.match(sentence)
    return sentence[heading.end() :].lstrip() if heading else sentence


def sentence_features(sentences: Sequence[str]) -> list[dict[str, float]]:
    """Return each sentence's features with their values: its words, its pairs of words, and its position."""
    features, has_referred_to_self = [], False
    for position, sentence in enumerate(sentences):
        words = ["0" if word.isdigit() else word for word in tokenize(sentence.replace("%", " percent "))]
        ngrams = dict.fromkeys([*words, *map(" ".join, pairwise(["^", *words]))])
        refers_to_self = not _SELF_REFERENCES.isdisjoint(words)
        placement = [
            f"@from start {min(position, N_POSITION_BINS - 1)}",
            f"@from end {min(len(sentences) - 1 - position, N_POSITION_BINS - 1)}",
            f"@bin {int(N_POSITION_BINS * (position + 0.5) / len(sentences))}",
            f"@self-reference before {has_referred_to_self}, here {refers_to_self}",
        ]
        has_referred_to_self |= refers_to_self
        ngram_value = max(1, len(ngrams)) ** -0.25  # A long sentence counts for only a little more.
        features.append(dict.fromkeys(ngrams, ngram_value) | dict.fromkeys(placement, 1.0))
    return features


def context_features(probabilities: np.ndarray) -> np.ndarray:
    """Return the second regression's input from the first one's [sentence, role] output for an abstract.

    It has the sentence's log probabilities, those of its two neighbours, and the highest on either side.
    """
    padded = np.pad(probabilities, [(1, 1), (0, 0)])
    previous, following = padded[:-2], padded[2:]
    highest_before = np.maximum.accumulate(previous)
    highest_after = np.maximum.accumulate(following[::-1])[::-1]
    return np.hstack([np.log(probabilities + 1e-6), previous, following, highest_before, highest_after])


def _softmax(logits: np.ndarray) -> np.ndarray:
    odds = np.exp(logits - logits.max(1, keepdims=True))
    return odds / odds.sum(1, keepdims=True)
