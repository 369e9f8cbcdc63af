"""Say in words why each work is suggested. Every statement is a count or a match that a reader can check."""

import numpy as np

from citelens.parsing.markers import MASK
from citelens.query.suggestions.citation_evidence import PRIOR_CITATIONS
from citelens.query.suggestions.drafts import Draft
from citelens.query.suggestions.features import Candidates
from citelens.query.suggestions.ranking import Suggestion
from citelens.query.suggestions.works import Works, short_citation
from citelens.search.terms import STOP_WORDS, stem, words_of

N_NEIGHBOURS_TOLD = 20
MIN_PAPERS_TOLD = 2  # What only one paper does is not worth telling.
MIN_NAME_SHARE = 0.3
MIN_MEANING_TOLD = 0.55
N_WORDS_TOLD = 3
MIN_WORD_SHARE = 0.25  # A word is told if it adds this share of what the best one does.


def explain(works: Works, draft: Draft, candidates: Candidates, suggestions: list[Suggestion]) -> list[str]:
    """Return the evidence for each suggestion, as phrases that semicolons join."""
    citations = candidates.citations
    chosen = np.array([suggestion.work for suggestion in suggestions], int)
    n_neighbours = min(N_NEIGHBOURS_TOLD, len(citations.neighbours))
    n_citing_neighbours = citations.n_citing_neighbours(chosen, n_neighbours)
    together = citations.cocitations(chosen)
    explanations = []
    for position, suggestion in enumerate(suggestions):
        phrases = [_by_name(candidates, suggestion) or _by_words(works, draft, suggestion)]
        if candidates.features["meaning"][suggestion.candidate, 0] >= MIN_MEANING_TOLD:
            phrases.append("its abstract is close in meaning")
        if (n_citing := int(n_citing_neighbours[position])) >= MIN_PAPERS_TOLD:
            phrases.append(f"{n_citing} of the {n_neighbours} most similar papers cite it")
        phrases.append(_by_cocitation(works, citations.cited, together[position]))
        n_citations = works.n_citations[suggestion.work]
        if suggestion.work >= works.n_papers:
            phrases.append(f"it is outside the corpus, where {n_citations} papers cite it")
        elif not any(phrases):
            phrases.append("it is on a related subject")
        explanations.append("; ".join(filter(None, phrases)))
    return explanations


def _by_name(candidates: Candidates, suggestion: Suggestion) -> str:
    """Say by which short name the sentence calls the work, if by any."""
    sentences = candidates.sentences
    used = sentences.uses[suggestion.sentence].indices
    shares = sentences.name_shares[used][:, [suggestion.work]].toarray().ravel()
    if shares.max(initial=0) < MIN_NAME_SHARE:
        return ""
    return f'the sentence names it as "{sentences.names[used[shares.argmax()]]}"'


def _by_words(works: Works, draft: Draft, suggestion: Suggestion) -> str:
    """Say which of the sentence's words speak most for the work."""
    in_sentence = words_of(draft.sentences[suggestion.sentence].text.replace(MASK, " "))
    words = list({stem(word): word for word in in_sentence if word not in STOP_WORDS}.values())
    queries, term_weights, _ = works.weigh_words(words)
    scores = (queries @ term_weights[:, [suggestion.work]]).toarray().ravel()
    best = np.argsort(-scores, kind="stable")[:N_WORDS_TOLD]
    told = [words[word] for word in np.sort(best) if scores[word] > MIN_WORD_SHARE * scores.max()]
    return f"it matches the words {', '.join(told)}" if told else ""


def _by_cocitation(works: Works, cited: np.ndarray, together: np.ndarray) -> str:
    """Say with which of the draft's references the work is cited most, relative to that one's citations."""
    strength = np.where(
        together >= MIN_PAPERS_TOLD, together / np.sqrt(works.n_citations[cited] + PRIOR_CITATIONS), 0
    )
    if not strength.any():
        return ""
    best = strength.argmax()
    (reference,) = works.describe(cited[[best]])
    return f"{together[best]:.0f} papers cite it together with your reference {short_citation(reference)}"
