"""Correct the misspelt words of a short query by the words of the corpus's titles."""

import re
from collections import Counter

from citelens.query.results_store import ResultsStore
from citelens.query.retriever import retriever_of
from citelens.query.title_match import is_misspelling
from citelens.search.terms import words_of

MAX_QUERY_WORDS = 8  # A longer text has enough other words.
MIN_TITLES = 2  # A word of only one title may be a typo itself.
# Shorter words differ from other real words by one letter, and so do names, which have capitals.
_CORRECTABLE = re.compile(r"\b[a-z]{7,30}\b")


def correct_typos(results_store: ResultsStore, text: str) -> str:
    """Return the text with each word that no paper uses replaced by the title word that it misspells."""
    if len(text.split()) > MAX_QUERY_WORDS:
        return text
    retriever = retriever_of(results_store)
    unknown = {
        word
        for word in _CORRECTABLE.findall(text)
        if not retriever.words.match(word).scores.any() and not len(retriever.authors.with_word(word))
    }
    if not unknown:
        return text
    counts = Counter(words_of(" ".join(results_store.papers.title.dropna())))
    common = [word for word, count in counts.most_common() if count >= MIN_TITLES]

    def corrected(match: re.Match[str]) -> str:
        typed = match[0]
        candidates = (word for word in common if typed in unknown and word[0] == typed[0])
        return next((word for word in candidates if is_misspelling(typed, word, is_name=False)), typed)

    return _CORRECTABLE.sub(corrected, text)
