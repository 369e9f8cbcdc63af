"""Turn each facet's topics so that papers which are listed together come close."""

import numpy as np
import pandas as pd
import torch
from torch.nn import functional

from citelens.io.progress import track
from citelens.similarity.facets import FACETS
from citelens.similarity.learned.facet_encoder import FacetEncoder
from citelens.text.matrices import normalize_rows
from citelens.text.tfidf import document_frequency

WIDTH = 128
CUES = 1000  # the commonest words of citing sentences, which may pick the facet
BATCH, PASSES = 512, 3
SHARPNESS = 10


class ContrastiveTrainer:
    def __init__(
        self, topics: np.ndarray, training_pairs: pd.DataFrame, reader: FacetEncoder, seed: int
    ) -> None:
        """`topics` is [facet, paper, topic], centred."""
        self._topics, self._lessons, self._seed = topics, training_pairs, seed
        contexts = reader.context_tfidf(training_pairs.context)
        self._n_words, self._cues = (
            contexts.shape[1],
            np.argsort(-document_frequency(contexts), kind="stable")[:CUES],
        )
        self._contexts = contexts[:, self._cues]
        self._under = reader.heading_facets(training_pairs.heading)

    def facets(self, heard: np.ndarray, most_steps: int) -> np.ndarray:
        return normalize_rows(self._topics @ self.learn(heard, most_steps)[0])

    def learn(self, heard: np.ndarray, most_steps: int) -> tuple[np.ndarray, np.ndarray]:
        """[facet, topic, width], and the reader's gate, from the lessons of the papers marked `heard`."""
        random, papers = np.random.default_rng(self._seed), torch.from_numpy(self._topics)
        turn = torch.eye(papers.shape[2])[:, :WIDTH].repeat(len(FACETS), 1, 1)
        by_cue, by_heading = (
            torch.zeros(len(self._cues), len(FACETS)),
            torch.zeros(len(FACETS) + 1, len(FACETS)),
        )
        learned = [own.requires_grad_() for own in (turn, by_cue, by_heading)]
        sizes = np.array([*map(len, self._lessons.listed)], int)
        starts, members = np.cumsum(sizes) - sizes, np.concatenate([[0], *self._lessons.listed])[1:]
        used = sizes * heard[self._lessons.citing]
        # A much-listed paper is often drawn as a wrong answer. Half of that handicap is given back.
        drawn = np.bincount(members, np.repeat(used > 0, sizes), papers.shape[1]) / max(1, used.sum())
        handicaps = torch.from_numpy(np.log(drawn + 1 / papers.shape[1]) / 2).float()
        steps = min(most_steps, PASSES * int(used @ (sizes - 1)) // BATCH)
        optimizer = torch.optim.Adam(
            [{"params": learned[:1], "lr": 4e-3}, {"params": learned[1:], "lr": 2e-2}]
        )
        schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0.1, max(1, steps))
        for _ in track(range(steps), "facet steps", steps):
            picks = random.choice(len(sizes), BATCH, p=used / used.sum())
            first = random.integers(sizes[picks])
            second = (first + random.integers(1, sizes[picks])) % sizes[picks]
            given = members[starts[picks] + first]
            others = np.append(members[starts[picks] + second], random.integers(papers.shape[1], size=BATCH))
            left, right = (functional.normalize(papers[:, rows] @ turn, dim=-1) for rows in (given, others))
            odds = torch.from_numpy(self._contexts[picks].toarray()) @ by_cue + by_heading[self._under[picks]]
            left = left * odds.softmax(-1).T[..., None]
            cosines = left.transpose(0, 1).flatten(1) @ right.transpose(0, 1).flatten(1).T
            cosines = cosines - 9 * torch.from_numpy(given[:, None] == others)
            optimizer.zero_grad()
            functional.cross_entropy(SHARPNESS * cosines - handicaps[others], torch.arange(BATCH)).backward()
            optimizer.step()
            schedule.step()
        gate = np.vstack([np.zeros((self._n_words, len(FACETS)), np.float32), by_heading.detach().numpy()])
        gate[self._cues] = by_cue.detach().numpy()
        return turn.detach().numpy(), gate
