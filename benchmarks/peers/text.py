"""Word vectors and the facet classifiers, beside the fastText library on its own."""

from argparse import Namespace
from pathlib import Path
from tempfile import TemporaryDirectory

import fasttext
import numpy as np

from benchmarks.peers.graph import open_task
from benchmarks.peers.timing import row, timed
from citelens.config.facets import Classifier, WordVectors
from citelens.similarity import rankers
from citelens.similarity.classifier import FacetClassifier
from citelens.similarity.facets import UNMATCHED, facet_of
from citelens.similarity.labels import read_headings
from citelens.similarity.ranking import ndcg, top_papers
from citelens.similarity.word_vectors import train_word_vectors
from citelens.similarity.words import split_words
from citelens.workflow.bundle import HEADINGS

WORDS, EXAMPLES = 3_000_000, 8000


def words(given: Namespace) -> None:
    """The default settings, for one epoch. Only citelens's time includes writing the text file."""
    (task, queries), settings = open_task(given.folder), WordVectors(max_words=WORDS, epochs=1)
    papers, vocabulary = [*task.words.papers()], task.words.vocabulary
    share = WORDS / sum(map(len, papers))
    with TemporaryDirectory() as scratch:
        text, ours, theirs = (Path(scratch, name) for name in ("text", "ours.npz", "theirs.npz"))
        order = np.random.default_rng(0).permutation(len(papers))
        text.write_text(
            "\n".join(task.words.decode(papers[i][: int(np.ceil(share * len(papers[i])))]) for i in order)
        )
        own = timed(train_word_vectors, task, settings, 0, given.threads, ours)[0]
        peer, model = timed(
            fasttext.train_unsupervised, str(text), dim=300, epoch=1, thread=given.threads, verbose=0
        )
        ids = np.flatnonzero([model.get_word_id(word) >= 0 for word in vocabulary])
        np.savez(theirs, ids=ids, vectors=np.array([model[word] for word in vocabulary[ids]]))
        vectors = (
            rankers.mean_vectors(task, path, {"weighting": "tfidf", "whiten": True})
            for path in (ours, theirs)
        )
        gains = (ndcg(top_papers(rankers.cosine(each), queries), queries.hidden).mean() for each in vectors)
        row("Word vectors", own, peer, "nDCG {:.3f} and {:.3f}".format(*gains))


def classifiers(given: Namespace) -> None:
    """One fit and its predictions. citelens calls the library, so the ratio shows what its own code adds."""
    task, table = open_task(given.folder)[0], read_headings(HEADINGS)
    decode, mentions = task.words.decode, task.mentions.drop_duplicates("context")
    kinds = {
        "section": (
            (decode(heading), decode(text[:300]))
            for paper in range(3000)
            for heading, text in task.words.sections(paper)[1:]
        ),
        "context": zip(
            mentions.heading, map(" ".join, map(split_words, mentions.context[:60_000])), strict=False
        ),
    }
    for kind, pairs in kinds.items():
        known = [(text, facet) for heading, text in pairs if (facet := facet_of(heading, table)) != UNMATCHED]
        texts, facets = [text for text, _ in known], np.array([facet for _, facet in known])
        cut = min(EXAMPLES, len(texts) * 4 // 5)
        with TemporaryDirectory() as scratch:
            learner = FacetClassifier(Classifier(), 0, given.threads, Path(scratch))
            fitting = timed(learner.fit, texts, facets, np.arange(cut))[0]
            own, one = timed(learner.predict, texts[cut:])
            options = {"dim": 100, "wordNgrams": 3, "thread": given.threads, "verbose": 0}
            training, model = timed(fasttext.train_supervised, f"{scratch}/examples.txt", **options)
            peer, (labels, _) = timed(model.predict, texts[cut:])
        right = (np.mean(found == facets[cut:]) for found in (one, [int(best[0][-1]) for best in labels]))
        row(
            f"The {kind} classifier",
            fitting + own,
            training + peer,
            "accuracy {:.1%} and {:.1%}".format(*right),
        )
