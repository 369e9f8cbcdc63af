"""Time citelens's word vectors and facet classifiers beside direct calls of the fastText library.

A facet is what a text is about: a paper's objective, its method or its result. Word vectors are judged by the
nDCG with which their means find papers that are cited together. Each benchmark takes the command line's
arguments, and prints rows of a Markdown table.
"""

from argparse import Namespace
from collections.abc import Iterable
from math import ceil
from pathlib import Path
from tempfile import TemporaryDirectory

import fasttext
import numpy as np

from benchmarks.peers.graph import format_ndcg, open_task
from benchmarks.peers.timing import row, timed
from citelens.config.facets import Classifier, WordVectors
from citelens.similarity import rankers
from citelens.similarity.classifier import FacetClassifier
from citelens.similarity.facets import UNMATCHED, facet_of
from citelens.similarity.labels import read_headings
from citelens.similarity.ranking import top_papers
from citelens.similarity.word_vectors import train_word_vectors
from citelens.similarity.words import normalize_words
from citelens.workflow.bundle import HEADINGS

MAX_WORDS = 3_000_000  # The word vectors train on this many words.
MAX_EXAMPLES = 8000  # A classifier trains on at most this many texts.
MAX_PAPERS = 3000  # The sections come from this many papers.
MAX_SECTION_WORDS = 300
MAX_CONTEXTS = 60_000  # This many citing sentences are read.


def words(arguments: Namespace) -> None:
    """Compare one epoch of word vectors with the default settings.

    Only citelens's time includes writing the text file.
    """
    task, queries = open_task(arguments.folder)
    papers = list(task.words.papers())
    vocabulary = task.words.vocabulary
    share = MAX_WORDS / sum(map(len, papers))
    with TemporaryDirectory() as scratch:
        our_file = Path(scratch, "ours.npz")
        settings = WordVectors(max_words=MAX_WORDS, epochs=1)
        our_seconds, _ = timed(train_word_vectors, task, settings, 0, arguments.threads, our_file)

        # The peer reads what citelens does: the same share of every paper, in random order.
        shuffled = [papers[i] for i in np.random.default_rng(0).permutation(len(papers))]
        text = Path(scratch, "text")
        text.write_text("\n".join(task.words.decode(ids[: ceil(share * len(ids))]) for ids in shuffled))
        peer_seconds, model = timed(
            fasttext.train_unsupervised, str(text), dim=300, epoch=1, thread=arguments.threads, verbose=0
        )
        peer_file = Path(scratch, "theirs.npz")
        ids = np.flatnonzero([model.get_word_id(word) >= 0 for word in vocabulary])
        np.savez(peer_file, ids=ids, vectors=np.array([model[word] for word in vocabulary[ids]]))

        def rank_with(word_vectors: Path) -> list[np.ndarray]:
            vectors = rankers.mean_vectors(task, word_vectors, {"weighting": "tfidf", "whiten": True})
            return top_papers(rankers.cosine(vectors), queries)

        quality = format_ndcg(rank_with(our_file), rank_with(peer_file), queries)
    row("Word vectors", our_seconds, peer_seconds, quality)


def classifiers(arguments: Namespace) -> None:
    """Compare one fit and its predictions, for sections and for citing sentences ("contexts").

    citelens calls the same library, so the ratio shows what citelens's code adds.
    """
    task, _ = open_task(arguments.folder)
    sections = (
        (task.words.decode(heading), task.words.decode(text[:MAX_SECTION_WORDS]))
        for paper in range(min(MAX_PAPERS, task.n_papers))
        for heading, text in task.words.sections(paper)[1:]  # The first is the title and abstract.
    )
    _compare_classifiers("section", sections, arguments.threads)
    mentions = task.mentions.drop_duplicates("context")[:MAX_CONTEXTS]
    contexts = zip(mentions.heading, map(normalize_words, mentions.context), strict=True)
    _compare_classifiers("context", contexts, arguments.threads)


def _compare_classifiers(kind: str, examples: Iterable[tuple[str, str]], threads: int) -> None:
    """Train and test both classifiers on the (heading, text) pairs whose heading names a facet."""
    heading_table = read_headings(HEADINGS)
    labelled = [(text, facet_of(heading, heading_table)) for heading, text in examples]
    texts = [text for text, facet in labelled if facet != UNMATCHED]
    facets = np.array([facet for _, facet in labelled if facet != UNMATCHED])
    n_train = min(MAX_EXAMPLES, len(texts) * 4 // 5)
    with TemporaryDirectory() as scratch:
        classifier = FacetClassifier(Classifier(), 0, threads, Path(scratch))
        our_fit_seconds, _ = timed(classifier.fit, texts, facets, np.arange(n_train))
        our_predict_seconds, our_facets = timed(classifier.predict, texts[n_train:])
        # The peer reads the file of examples that citelens's classifier has just written.
        options = {"dim": 100, "wordNgrams": 3, "thread": threads, "verbose": 0}
        peer_fit_seconds, model = timed(fasttext.train_supervised, f"{scratch}/examples.txt", **options)
        peer_predict_seconds, (labels, _) = timed(model.predict, texts[n_train:])
    peer_facets = [int(best[0].removeprefix("__label__")) for best in labels]
    our_accuracy = np.mean(our_facets == facets[n_train:])
    peer_accuracy = np.mean(peer_facets == facets[n_train:])
    row(
        f"The {kind} classifier",
        our_fit_seconds + our_predict_seconds,
        peer_fit_seconds + peer_predict_seconds,
        f"accuracy {our_accuracy:.1%} and {peer_accuracy:.1%}",
    )
