"""Find the works that a draft might lack, and describe each beside the few sentences where it fits best.

The features are shares, ratios and cosines, which mean the same in any field. One that a corpus cannot give,
because it has no sentence vectors or no reference lists, is NaN.
"""

import re
from typing import NamedTuple

import numpy as np

from citelens.corpus.view import OUTSIDE
from citelens.parsing.markers import MASK
from citelens.query.suggestions.citation_evidence import CitationEvidence
from citelens.query.suggestions.drafts import Draft
from citelens.query.suggestions.field import closeness
from citelens.query.suggestions.sentence_evidence import SentenceEvidence
from citelens.query.suggestions.works import Works
from citelens.text.matrices import top_k_columns

N_BY_TOPIC = 40  # This many candidates come from the words of the draft's topic, and from its meaning.
N_BY_CITATIONS = 100  # This many come from each kind of evidence in the reference lists.
N_BY_SENTENCES = 200
N_PLACES = 6  # A candidate is scored in this many sentences.
_OWN_WORK = re.compile(r"(?i)\b(?:we|our|us|this (?:paper|study|work))\b")
_OTHERS_WORK = re.compile(
    r"(?i)\b(?:previous|prior|recent|existing|earlier|several|many|studies|known|shown|propos|introduc|"
    r"popular|widely|commonly|following|such as|e\.g|ha(?:s|ve) been)"
)
_BACKGROUND = re.compile(r"(?i)intro|related|background|previous|prior|literature")


class Candidates(NamedTuple):
    """The works that a draft might lack, with all that speaks for them."""

    works: np.ndarray  # [candidate]
    places: np.ndarray  # [candidate, place], the sentences' positions in the draft
    features: dict[str, np.ndarray]  # [candidate, place] by name
    n_known: int  # This many of the draft's references name a work.
    citations: CitationEvidence
    sentences: SentenceEvidence

    def stacked(self) -> np.ndarray:
        """Return the features as one [candidate, place, feature] array."""
        return np.stack(list(self.features.values()), axis=-1, dtype=np.float32)


def find_candidates(works: Works, draft: Draft, meaning: np.ndarray | None) -> Candidates:
    """Return the candidates for a draft, given its similarity in meaning to each paper if that is known."""
    named = works.named_by([*draft.references, draft.itself] if draft.itself else draft.references)
    is_excluded = np.zeros(works.n_works, bool)
    is_excluded[list(set().union(*named))] = True
    named = named[: len(draft.references)]
    n_known = sum(map(bool, named))
    cited = np.array(sorted(set().union(*named)), int)
    own_row = draft.itself["cited"] if draft.itself else OUTSIDE

    query, term_weights, total_weight = works.weigh_words([draft.topic])
    topic_words = (query @ term_weights).toarray()[0] / total_weight[0]
    citations = CitationEvidence(works, cited, own_row, topic_words, meaning)
    sentences = SentenceEvidence(works, draft, named)
    sources = [(topic_words, N_BY_TOPIC), (sentences.retrieval_scores(), N_BY_SENTENCES)]
    sources += [(scores, N_BY_CITATIONS) for scores in citations.retrieval_scores()]
    if meaning is not None:
        sources.append((meaning, N_BY_TOPIC))
    chosen = np.unique(np.concatenate([_best(scores, is_excluded, n) for scores, n in sources]))

    places, in_place = sentences.features(chosen, N_PLACES)
    of_work = {
        "outside": chosen >= works.n_papers,
        "topic words": topic_words[chosen],
        "topic words, of the best": topic_words[chosen] / max(topic_words.max(), 1e-9),
        **_meaning_features(works, chosen, meaning),
        **citations.features(chosen),
    }
    of_draft = {
        "papers": np.log(np.clip(works.n_papers, 20, 10_000)),
        "has citing sentences": works.has_sentences,
        "has reference lists": works.n_citing_papers > 0,
        "has meaning": meaning is not None,
        "best topic words": topic_words.max(),
        "references": np.log1p(min(len(named), 100)),
        "known references": n_known / (len(named) + 1),
        "sentences": np.log(min(len(draft.sentences), 500)),
        "has placeholders": any(sentence.has_placeholder for sentence in draft.sentences),
    }
    features = {
        **in_place,
        **{name: values[places] for name, values in _sentence_features(draft).items()},
        **{name: values[:, None] for name, values in of_work.items()},
        **of_draft,
    }
    features = {name: np.broadcast_to(values, places.shape) for name, values in features.items()}
    return Candidates(chosen, places, features, n_known, citations, sentences)


def _best(scores: np.ndarray, is_excluded: np.ndarray, n: int) -> np.ndarray:
    """Return up to `n` works with the highest positive scores, none of them excluded."""
    allowed = np.flatnonzero((scores > 0) & ~is_excluded[: len(scores)])
    return allowed[top_k_columns(scores[None, allowed], n)[0]] if len(allowed) else allowed


def _meaning_features(works: Works, chosen: np.ndarray, meaning: np.ndarray | None) -> dict[str, np.ndarray]:
    """Return how close each work is to the draft in meaning, and how close the papers that cite it are."""
    if meaning is None:
        meaning = np.full(works.n_papers, np.nan)
    own = np.append(meaning, np.nan)[np.minimum(chosen, works.n_papers)]
    n_citations = works.n_citations[chosen]
    of_citing = works.cited_by[chosen] @ meaning / np.where(n_citations, n_citations, np.nan)
    nearest = closeness(meaning)
    return {
        "meaning": own,
        "meaning, below the nearest": nearest - own,
        "meaning of citing papers, below the nearest": nearest - of_citing,
        "meaning of the nearest": np.full(len(chosen), nearest),
    }


def _sentence_features(draft: Draft) -> dict[str, np.ndarray]:
    """Return the signs that each sentence is one in which authors would cite something."""
    lines = [
        {
            "placeholder": sentence.has_placeholder,
            "cites": np.log1p(len(sentence.keys)),
            "length": np.log(np.clip(len(sentence.text.replace(MASK, " ").split()), 3, 100)),
            "position": position / len(draft.sentences),
            "in abstract": sentence.section == "Abstract",
            "in background": bool(_BACKGROUND.search(sentence.section)),
            "speaks of own work": bool(_OWN_WORK.search(sentence.text)),
            "speaks of others' work": bool(_OTHERS_WORK.search(sentence.text)),
        }
        for position, sentence in enumerate(draft.sentences)
    ]
    return {name: np.array([line[name] for line in lines], float) for name in lines[0]}
