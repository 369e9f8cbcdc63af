"""Answer `citelens suggest DRAFT` and `citelens suggest --context TEXT`, or say why nothing is suggested."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from citelens.corpus.view import OUTSIDE
from citelens.query.answers import NOTHING_SUGGESTED
from citelens.query.bibtex import bibtex_entries
from citelens.query.formats import records
from citelens.query.results_store import ResultsStore
from citelens.query.suggestions.drafts import Draft, read_draft
from citelens.query.suggestions.evidence import explain
from citelens.query.suggestions.features import find_candidates
from citelens.query.suggestions.field import field_signs, is_in_field, meaning_of, other_field_note
from citelens.query.suggestions.ranking import MIN_SCORE, rank
from citelens.query.suggestions.works import has_works, works_of
from citelens.query.vectors import words_alone_note
from citelens.text.months import UNKNOWN

if TYPE_CHECKING:
    from citelens.query.external_papers import ExternalPapers


def draft_of(parsed: "ExternalPapers") -> Draft:
    """Return the one paper of a file as a draft. It may cite a paper of any date."""
    match = parsed.corpus_matches[0]
    paper = parsed.lines("papers")[0] | {"cited": OUTSIDE if match is None else match}
    references = parsed.linked_references([UNKNOWN - 1])
    return read_draft(paper, parsed.lines("sections"), parsed.lines("mentions"), references)


def missing_works(results_store: ResultsStore, draft: Draft, top: int) -> pd.DataFrame:
    """Return the works that a draft or a sentence most likely fails to cite, the likeliest first."""
    works = works_of(results_store)
    meaning = meaning_of(results_store, draft)
    candidates = find_candidates(works, draft, meaning)
    signs = field_signs(results_store, draft, meaning, candidates.n_known, works.known_share)
    fits = is_in_field(signs, draft.is_context)
    suggestions = rank(works, draft, candidates, top) if fits else []

    sentences = [draft.sentences[suggestion.sentence] for suggestion in suggestions]
    table = works.answer_table(np.array([suggestion.work for suggestion in suggestions], int))
    table = table.assign(
        score=np.array([suggestion.score for suggestion in suggestions], float),
        section=[sentence.section for sentence in sentences],
        sentence=[sentence.text for sentence in sentences],
        why=explain(works, draft, candidates, suggestions),
        bibtex=bibtex_entries(records(table)),
    )

    subject = "the sentence" if draft.is_context else f"'{draft.title}'" if draft.title else "the draft"
    if not fits:
        about = other_field_note(results_store, subject)
    elif not suggestions:
        about = f"{NOTHING_SUGGESTED}: no work has a chance of {MIN_SCORE:.0%} to be missing from {subject}"
    else:
        about = "To cite in the sentence" if draft.is_context else f"References that {subject} may lack"
    if note := words_alone_note(results_store):
        about += f" (judged {note})"
    cautions = _cautions(results_store, draft) if suggestions else []
    table.attrs |= {"about": ". ".join([about, *cautions]), "cautions": cautions, "in_field": fits}
    return table


def _cautions(results_store: ResultsStore, draft: Draft) -> list[str]:
    """Return what a reader should know before trusting the list."""
    cautions = []
    if draft.itself and not draft.itself["n_references"]:
        cautions.append("No reference list was found in it, so it may already cite some of these")
    elif draft.itself and draft.itself["references_incomplete"]:
        cautions.append("Only a part of its reference list was read, so it may already cite some of these")
    if not has_works(results_store):
        cautions.append("For faster and better answers, repeat the command that made these older results")
    return cautions
