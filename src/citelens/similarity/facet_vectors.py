"""Give each section, citation and query a facet, and each paper one text vector for each facet.

A facet is the objective, the method or the result. This is the text stage of the published method, which the
rankers `facet_text` and `facet_line` start from:

1. Sections with a known heading train a fastText classifier, which labels the other sections.
2. A paper's vector in a facet averages that classifier's word vectors over the facet's sections.
3. A second classifier is trained on citing sentences ("contexts"), and labels the queries.

A `Task` is the part of a corpus that a ranker may learn from, with its queries. A paper is named by its row
number, and a "mention" is one citation marker in a paper's text.
"""

import json
from collections.abc import Iterator
from itertools import compress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd

from citelens.config.facets import Averaging, Classifier, Facets
from citelens.errors import CitelensError
from citelens.similarity.averaging import average_word_vectors, whiten_and_normalize
from citelens.similarity.classifier import FacetClassifier
from citelens.similarity.facets import FACETS, UNMATCHED, facet_of
from citelens.similarity.labels import read_contexts, read_headings
from citelens.similarity.task import Task
from citelens.similarity.words import normalize_words
from citelens.text.matrices import incidence, sum_along


def learn_facets(
    task: Task,
    word_vectors: Path | None,
    headings: Path,
    settings: Facets,
    threads: int,
    out: Path,
    summary: Path,
) -> None:
    """Train both classifiers, and write their outputs to `out` and their accuracies to `summary` as JSON.

    `out` is an .npz file. It holds `papers`, [facet, paper, width] unit vectors; `links`, a [link, facet]
    mask for the rows of `task.links`; and `queries`, each query's facet. `word_vectors` is a file of
    pretrained vectors, and `headings` is the heading table to use unless the settings name another.
    """
    labels = settings.labels
    heading_table = read_headings(labels.nlm or headings)
    labelled_contexts = read_contexts(labels)
    with TemporaryDirectory(dir=out.parent) as scratch:

        def new_classifier(classifier_settings: Classifier) -> FacetClassifier:
            untrained = FacetClassifier(classifier_settings, settings.seed, threads, Path(scratch))
            if classifier_settings.pretrained and word_vectors:
                with np.load(word_vectors) as pretrained:
                    untrained.use_pretrained(task.words.vocabulary[pretrained["ids"]], pretrained["vectors"])
            return untrained

        classifier = new_classifier(settings.section_classifier)
        sections, section_metrics = _label_sections(task, heading_table, classifier)
        papers = _paper_vectors(task, sections, classifier, settings.averaging)
        classifier = new_classifier(settings.context_classifier)
        links, context_metrics = _label_citations(task, sections, labelled_contexts, classifier)
        queries = classifier.predict(map(normalize_words, task.queries.context))
    np.savez(out, papers=papers, links=links, queries=queries)
    section_metrics["labels"] = "the NLM list" if labels.nlm else "citelens's heading table"
    context_metrics["labels"] = ", ".join(labels.context_sets()) or "the facet of each context's section"
    summary.write_text(json.dumps({"sections": section_metrics, "contexts": context_metrics}, indent=1))


def _label_sections(
    task: Task, heading_table: dict[str, int], classifier: FacetClassifier
) -> tuple[pd.DataFrame, dict[str, Any]]:
    """Train the section classifier, and return every section with its facet, and the classifier's metrics.

    Section -1 is the title with the abstract. It has no heading to match, so the classifier labels it. The
    paper's column is named `citing`, so that the table joins to the mentions.
    """
    words = task.words
    records = []
    for row in range(task.n_papers):
        for number, (heading, text) in enumerate(words.sections(row), start=-1):
            facet = facet_of(words.decode(heading), heading_table) if number >= 0 else UNMATCHED
            records.append((row, number, facet, len(text) > 0))
    sections = pd.DataFrame(records, columns=["citing", "top_section", "facet", "has_text"])
    facets = sections.facet.to_numpy(copy=True)
    matched = sections[(facets != UNMATCHED) & sections.has_text]
    if matched.empty:
        raise CitelensError(
            "No section's heading is in the heading table. Set facets.labels.nlm to a file of "
            "`heading|facet` rows for your field, or leave facet_text and facet_line out of facets.rankers."
        )
    rows = matched.citing.to_numpy()
    positions = matched.top_section.to_numpy() + 1

    def text_of(example: int) -> str:
        _, text = words.sections(rows[example])[positions[example]]
        return words.decode(text)

    metrics = classifier.cross_validate_and_fit(text_of, facets[matched.index], groups=rows)
    is_unmatched = facets == UNMATCHED
    facets[is_unmatched] = classifier.predict(map(words.decode, compress(_section_words(task), is_unmatched)))
    return sections.assign(facet=facets), metrics


def _section_words(task: Task) -> Iterator[np.ndarray]:
    """Yield the word ids of every section of every paper, with its heading in front."""
    for row in range(task.n_papers):
        for heading_and_text in task.words.sections(row):
            yield np.concatenate(heading_and_text)


def _paper_vectors(
    task: Task, sections: pd.DataFrame, classifier: FacetClassifier, averaging: Averaging
) -> np.ndarray:
    """Return [facet, paper, width] unit vectors, each the mean of a paper's sections in that facet.

    A paper that has no section in a facet gets the mean of all its sections.
    """
    word_ids, vectors = classifier.word_vectors(task.words.vocabulary)
    counts = task.words.counts(_section_words(task))
    section_vectors = average_word_vectors(counts, word_ids, vectors, averaging)
    paper_of_section = sections.citing.to_numpy()
    has_vector = section_vectors.any(1)
    papers = []
    for facet in range(len(FACETS)):
        in_facet = has_vector & (sections.facet.to_numpy() == facet)
        paper_lacks_facet = ~np.isin(paper_of_section, paper_of_section[in_facet])
        used = np.flatnonzero(in_facet | (has_vector & paper_lacks_facet))
        members = incidence(paper_of_section[used], used, (task.n_papers, len(sections)))
        means = members @ section_vectors / np.maximum(sum_along(members), 1)[:, None]
        papers.append(whiten_and_normalize(means, averaging))
    return np.stack(papers)


def _label_citations(
    task: Task, sections: pd.DataFrame, labelled_contexts: list[tuple[str, int]], classifier: FacetClassifier
) -> tuple[np.ndarray, dict[str, Any]]:
    """Train the context classifier, and return a [link, facet] mask and the classifier's metrics.

    With a published set of labelled contexts, the classifier learns from those and labels each mention.
    Without one, a mention has its section's facet, and the classifier learns from the mentions. A citation
    has the facets of its mentions, and all three if it has no mention.
    """
    mentions = task.mentions.merge(sections[["citing", "top_section", "facet"]])
    if labelled_contexts:
        texts = [text for text, _ in labelled_contexts]
        facets = np.array([facet for _, facet in labelled_contexts])
        text_ids, _ = pd.factorize(pd.Series(texts))  # A text with two labels stays within one fold.
        metrics = classifier.cross_validate_and_fit(texts.__getitem__, facets, groups=text_ids)
        context_ids, contexts = pd.factorize(mentions.context)
        mentions["facet"] = classifier.predict(map(normalize_words, contexts))[context_ids]
    else:
        examples = _training_contexts(mentions, task.queries)
        sentences = examples.context.tolist()
        metrics = classifier.cross_validate_and_fit(
            lambda example: normalize_words(sentences[example]),
            examples.facet.to_numpy(),
            groups=examples.citing.to_numpy(),
        )
    linked_mentions = mentions.merge(task.links.reset_index(names="link"))
    link_facets = np.zeros((len(task.links), len(FACETS)), bool)
    link_facets[linked_mentions.link, linked_mentions.facet] = True
    link_facets[~link_facets.any(axis=1)] = True
    return link_facets, metrics


def _training_contexts(mentions: pd.DataFrame, queries: pd.DataFrame) -> pd.DataFrame:
    """Return the first mention of each sentence that is no query's, in whichever paper it stands."""
    first_mentions = mentions[~mentions.context.isin(queries.context)].drop_duplicates("context")
    if first_mentions.empty:
        raise CitelensError(
            "Every citing sentence is a query, so the context classifier has none to learn from. Lower "
            "facets.queries.test and dev, or leave facet_text and facet_line out of facets.rankers."
        )
    return first_mentions
