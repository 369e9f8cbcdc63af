"""Learn facet vectors by contrastive training, so that papers which are cited side by side come close.

A facet is one respect in which papers can be alike: objective, method or result. Each paper starts as an LSA
topic vector for each facet. Training learns a linear projection of the topics for each facet, and a softmax
gate that tells from a citing sentence (its "context") and its section heading how much each facet matters.

The positive pairs come from enumerations, which are runs of citation markers such as "[3, 7]". The loss is
InfoNCE, with the batch's other positives and some random papers as negatives.
"""

import numpy as np
import pandas as pd
import torch
from torch import nn
from torch.nn import functional

from citelens.io.progress import track
from citelens.similarity.facets import FACETS
from citelens.similarity.learned.facet_encoder import FacetEncoder
from citelens.text.matrices import normalize_rows
from citelens.text.tfidf import document_frequency

WIDTH = 128  # dimensions of a facet vector
CUE_WORDS = 1000  # The gate reads only this many of the commonest words of citing sentences.
BATCH_SIZE = 512  # positive pairs
EPOCHS = 3  # passes over the ordered pairs, at most
INVERSE_TEMPERATURE = 10
SELF_PENALTY = 9  # It is taken from a paper's cosine with itself, so that no paper is a negative for itself.
PROJECTION_LEARNING_RATE = 4e-3
GATE_LEARNING_RATE = 2e-2


class FacetProjection(nn.Module):
    """A linear projection for each facet, and a gate that mixes the facets' cosines into one similarity."""

    def __init__(self, n_topics: int, n_cue_words: int) -> None:
        super().__init__()
        n_facets = len(FACETS)
        # [facet, topic, width]. It starts by keeping the leading topics as they are.
        self.projection = nn.Parameter(torch.eye(n_topics)[:, :WIDTH].repeat(n_facets, 1, 1))
        self.cue_gate = nn.Parameter(torch.zeros(n_cue_words, n_facets))
        # There is a row for a heading of each facet, and a last one for any other heading.
        self.heading_gate = nn.Parameter(torch.zeros(n_facets + 1, n_facets))

    def forward(
        self,
        anchors: torch.Tensor,
        candidates: torch.Tensor,
        cues: torch.Tensor,
        heading_facets: torch.Tensor,
    ) -> torch.Tensor:
        """Return [anchor, candidate] cosines, averaged over the facets with the gate's weights.

        `anchors` and `candidates` are [facet, paper, topic]. `cues` is [anchor, cue word], and
        `heading_facets` is [anchor]; they describe the sentence in which each anchor is cited.
        """
        anchors = functional.normalize(anchors @ self.projection, dim=-1)
        candidates = functional.normalize(candidates @ self.projection, dim=-1)
        facet_weights = (cues @ self.cue_gate + self.heading_gate[heading_facets]).softmax(-1)
        anchors = anchors * facet_weights.T[..., None]
        return anchors.transpose(0, 1).flatten(1) @ candidates.transpose(0, 1).flatten(1).T


class ContrastiveTrainer:
    """Trains a `FacetProjection` on the enumerations of any chosen subset of the citing papers."""

    def __init__(
        self, topics: np.ndarray, enumerations: pd.DataFrame, encoder: FacetEncoder, seed: int
    ) -> None:
        """Take centred [facet, paper, topic] vectors, and enumerations as in `Task.training_pairs`."""
        self._topics = topics
        self._enumerations = enumerations
        self._seed = seed
        contexts = encoder.context_tfidf(enumerations.context)
        self._n_words = contexts.shape[1]
        self._cue_words = np.argsort(-document_frequency(contexts), kind="stable")[:CUE_WORDS]
        self._cues = contexts[:, self._cue_words]  # [enumeration, cue word]
        self._heading_facets = encoder.heading_facets(enumerations.heading)

    def facet_vectors(self, use_citing: np.ndarray, max_steps: int) -> np.ndarray:
        """Train as `fit` does, and return every paper's unit vectors: [facet, paper, width]."""
        projection, _ = self.fit(use_citing, max_steps)
        return normalize_rows(self._topics @ projection)

    def fit(self, use_citing: np.ndarray, max_steps: int) -> tuple[np.ndarray, np.ndarray]:
        """Train on the enumerations of the citing papers that the [paper] mask `use_citing` marks.

        Return the [facet, topic, width] projection, and the gate in the form of `FacetEncoder.gate`.
        """
        random = np.random.default_rng(self._seed)
        topics = torch.from_numpy(self._topics)
        _, n_papers, n_topics = topics.shape
        model = FacetProjection(n_topics, len(self._cue_words))

        # The papers of enumeration e are members[starts[e] : starts[e] + sizes[e]].
        listed = self._enumerations.listed
        sizes = np.array([len(papers) for papers in listed], int)
        starts = np.cumsum(sizes) - sizes
        members = np.concatenate([np.zeros(0, int), *listed])
        used_sizes = sizes * use_citing[self._enumerations.citing]  # It is 0 for an unused enumeration.

        # A much-listed paper is often an in-batch negative. Half of the usual log-Q correction offsets that.
        frequency = np.bincount(members, np.repeat(used_sizes > 0, sizes), n_papers) / max(
            1, used_sizes.sum()
        )
        log_q_correction = torch.from_numpy(np.log(frequency + 1 / n_papers) / 2).float()

        n_pairs = int(used_sizes @ (sizes - 1))
        steps = min(max_steps, EPOCHS * n_pairs // BATCH_SIZE)
        optimizer = torch.optim.Adam(
            [
                {"params": [model.projection], "lr": PROJECTION_LEARNING_RATE},
                {"params": [model.cue_gate, model.heading_gate], "lr": GATE_LEARNING_RATE},
            ]
        )
        schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0.1, max(1, steps))
        for _ in track(range(steps), "facet steps", steps):
            # Draw enumerations, and two different papers from each.
            batch = random.choice(len(sizes), BATCH_SIZE, p=used_sizes / used_sizes.sum())
            first = random.integers(sizes[batch])
            second = (first + random.integers(1, sizes[batch])) % sizes[batch]
            anchors = members[starts[batch] + first]
            positives = members[starts[batch] + second]
            candidates = np.append(positives, random.integers(n_papers, size=BATCH_SIZE))

            cues = torch.from_numpy(self._cues[batch].toarray())
            heading_facets = torch.from_numpy(self._heading_facets[batch])
            cosines = model(topics[:, anchors], topics[:, candidates], cues, heading_facets)
            cosines = cosines - SELF_PENALTY * torch.from_numpy(anchors[:, None] == candidates)
            logits = INVERSE_TEMPERATURE * cosines - log_q_correction[candidates]
            optimizer.zero_grad()
            functional.cross_entropy(logits, torch.arange(BATCH_SIZE)).backward()
            optimizer.step()
            schedule.step()

        word_gate = np.zeros((self._n_words, len(FACETS)), np.float32)
        word_gate[self._cue_words] = model.cue_gate.detach().numpy()
        return model.projection.detach().numpy(), np.vstack([word_gate, model.heading_gate.detach().numpy()])
