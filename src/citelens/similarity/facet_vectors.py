"""Steps 2 to 4: a facet for each section, citation and query, and three text vectors for each paper."""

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
from citelens.similarity.words import split_words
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
    """Write `papers` [facet, paper, width], `links` [link, facet] and `queries` [query]."""
    labels = settings.labels
    table, examples = read_headings(labels.nlm or headings), read_contexts(labels)
    with TemporaryDirectory(dir=out.parent) as scratch:

        def classifier(own: Classifier) -> FacetClassifier:
            made = FacetClassifier(own, settings.seed, threads, Path(scratch))
            if own.pretrained and word_vectors:
                with np.load(word_vectors) as start:
                    made.start_from(task.words.vocabulary[start["ids"]], start["vectors"])
            return made

        learner = classifier(settings.section_classifier)
        sections, by_heading = _label_sections(task, table, learner)
        papers = _paper_vectors(task, sections, learner, settings.averaging)
        learner = classifier(settings.context_classifier)
        links, queries, by_context = _label_citations(task, sections, examples, learner)
    np.savez(out, papers=papers, links=links, queries=queries)
    by_heading["labels"] = "the NLM list" if labels.nlm else "citelens's heading table"
    by_context["labels"] = ", ".join(labels.context_sets()) or "the facet of each context's section"
    summary.write_text(json.dumps({"sections": by_heading, "contexts": by_context}, indent=1))


def _label_sections(
    task: Task, table: dict[str, int], classifier: FacetClassifier
) -> tuple[pd.DataFrame, dict[str, Any]]:
    """Section -1 is the title with the abstract. It has no heading to match, so the classifier places it."""
    words = task.words
    sections = pd.DataFrame(
        [
            (row, top, facet_of(words.decode(heading), table) if top >= 0 else UNMATCHED, len(text) > 0)
            for row in range(task.n_papers)
            for top, (heading, text) in enumerate(words.sections(row), -1)
        ],
        columns=["citing", "top_section", "facet", "has_text"],
    )
    facets = sections.facet.to_numpy(copy=True)
    matched = sections[(facets != UNMATCHED) & sections.has_text]
    if matched.empty:
        raise CitelensError(
            "No section's heading is in the heading table. Set facets.labels.nlm to a file of "
            "`heading|facet` rows for your field, or leave facet_text and facet_line out of facets.rankers."
        )
    rows, places = matched.citing.to_numpy(), matched.top_section.to_numpy() + 1
    measured = classifier.learn(
        lambda i: words.decode(words.sections(rows[i])[places[i]][1]), facets[matched.index], rows
    )
    rest = facets == UNMATCHED
    facets[rest] = classifier.predict(map(words.decode, compress(_with_headings(task), rest)))
    return sections.assign(facet=facets), measured


def _with_headings(task: Task) -> Iterator[np.ndarray]:
    return (np.concatenate(own) for row in range(task.n_papers) for own in task.words.sections(row))


def _paper_vectors(
    task: Task, sections: pd.DataFrame, classifier: FacetClassifier, averaging: Averaging
) -> np.ndarray:
    """A facet is the mean of its sections. A paper that lacks the facet has the mean of all its sections."""
    ids, vectors = classifier.word_vectors(task.words.vocabulary)
    section_vectors = average_word_vectors(task.words.counts(_with_headings(task)), ids, vectors, averaging)
    owners, filled = sections.citing.to_numpy(), section_vectors.any(1)
    papers = []
    for facet in range(len(FACETS)):
        own = filled & (sections.facet.to_numpy() == facet)
        used = np.flatnonzero(own | (filled & ~np.isin(owners, owners[own])))
        members = incidence(owners[used], used, (task.n_papers, len(sections)))
        papers.append(
            whiten_and_normalize(
                members @ section_vectors / np.maximum(sum_along(members), 1)[:, None], averaging
            )
        )
    return np.stack(papers)


def _label_citations(
    task: Task, sections: pd.DataFrame, examples: list[tuple[str, int]], classifier: FacetClassifier
) -> tuple[np.ndarray, np.ndarray, dict[str, Any]]:
    """A citation has the facets of its mentions, and all three if it has no mention."""
    mentions = task.mentions.merge(sections[["citing", "top_section", "facet"]])
    if examples:
        sentence, contexts = pd.factorize(mentions.context)
        facets = np.array([facet for _, facet in examples])
        labelled = [text for text, _ in examples]
        measured = classifier.learn(labelled.__getitem__, facets, pd.factorize(pd.Series(labelled))[0])
        mentions["facet"] = classifier.predict(map(_spell, contexts))[sentence]
    else:
        firsts = _training_contexts(mentions, task.queries)
        texts = firsts.context.tolist()
        measured = classifier.learn(
            lambda i: _spell(texts[i]), firsts.facet.to_numpy(), firsts.citing.to_numpy()
        )
    placed = mentions.merge(task.links.reset_index(names="link"))
    links = np.zeros((len(task.links), len(FACETS)), bool)
    links[placed.link, placed.facet] = True
    links[~links.any(axis=1)] = True
    return links, classifier.predict(map(_spell, task.queries.context)), measured


def _training_contexts(mentions: pd.DataFrame, queries: pd.DataFrame) -> pd.DataFrame:
    """Return the first mention of each sentence that is no query's, in whichever paper it stands."""
    firsts = mentions[~mentions.context.isin(queries.context)].drop_duplicates("context")
    if firsts.empty:
        raise CitelensError(
            "Every citing sentence is a query, so the context classifier has none to learn from. Lower "
            "facets.queries.test and dev, or leave facet_text and facet_line out of facets.rankers."
        )
    return firsts


def _spell(context: str) -> str:
    return " ".join(split_words(context))
