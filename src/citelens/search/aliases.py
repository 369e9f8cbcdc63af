"""Learn the short names of papers, such as "ResNet" or "GPT-3", from the corpus itself.

A paper may give itself a name in its title or abstract, and citing papers put one before their markers. Each
such use is a vote for one paper. Votes for works outside the corpus are counted too, so that a name which
mostly means one of those is not taken for a corpus paper that shares it.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from itertools import pairwise
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from citelens.search.terms import STOP_WORDS, fold, hash_terms
from citelens.text.names import normalize_text

if TYPE_CHECKING:
    from citelens.search.citing_sentences import CitingSentence

MAX_NAME_WORDS = 4
TITLE_VOTES = 3  # A name in the paper's title counts as this many citing papers.
ABSTRACT_VOTES = 2  # So does a name that its abstract introduces.
PLAIN_WORD_VOTES = 0.25  # A word in lower case before a marker is seldom a name, though "mixup" is one.

_NAME = r"[^\W_][\w.+-]*[\w+]"
_SHORT_TITLE = re.compile(r"(.{2,40}?) ?(?::| [-–—]+ )")  # "BERT: Pre-training of ..."
# Parsers leave a page's header, which ends in a year or a number, before some titles.
_AFTER_HEADER = re.compile(rf" \d+ ({_NAME}) ?:")
_IN_BRACKETS = re.compile(rf"\(({_NAME})\)")
_PROPOSING = r"\b(?:[Ww]e|paper|article|work|study) (?:\w+ )?(?:propose|present|introduce|develop|release)s? "
_INTRODUCED = [
    re.compile(rf"{_PROPOSING}(?:the )?({_NAME})(?=[,:]| [-–—(]|\. )"),  # "We propose BART, a ..."
    # "We present a Graph Attention Network (GAT)"
    re.compile(rf"{_PROPOSING}(?:[a-z-]+,? ){{0,3}}(?:[A-Z][\w-]* (?:[a-z]{{2,4}} )?){{2,8}}\(({_NAME})\)"),
    re.compile(
        rf"(?:{_PROPOSING}|\b[Oo]ur )[^.]{{0,200}}?"
        r"\b(?:called|named|dubbed|termed|coined|we (?:call|name|dub))"
        rf"(?: as| it| the)? [\"“']?(?:(?:[\w-]+ ){{1,7}}\((?={_NAME}\)))?({_NAME})(?![\w+-]| [A-Z])"
    ),
]
# These may stand between a name and its marker, as in "the BERT model [3]".
_GENERIC_NOUNS = frozenset(
    """algorithm approach architecture backbone benchmark corpus database dataset framework library method
    model network optimizer package paper program software system tool toolkit""".split()  # noqa: SIM905
)
# These start a sentence with a capital, and are no part of the name after them.
_OPENING_WORDS = frozenset(
    """after although besides despite following given like original recent recently since standard though
    unlike using whereas""".split()  # noqa: SIM905
)
_VERSION = re.compile(r"\d(?:\.\d)?")  # This ends a name such as "Tacotron 2" or "wav2vec 2.0".
_AROUND_A_NAME = re.compile(r"(?i)^(?:the )?(?:original )?| (?:paper|model)$")
_PUNCTUATION = "()[]{},;:.\"'“”‘’*†"


class Alias(NamedTuple):
    """The evidence that a name means one paper."""

    row: int  # This is OUTSIDE for all the works that are not in the corpus, together.
    votes: float
    share: float  # of all the votes for this name
    n_citing: int  # This many papers cite it by the name.


def alias_key(name: str) -> str:
    """Return what all ways to write a name share: "gpt3" for "GPT-3", and "resnet" for "ResNets"."""
    name = re.sub(r"(?<=\d)\.0\b|(?<=\w\w[^s])s$", "", name.strip())
    return normalize_text(fold(name).replace("+", "plus"))


def bare_name(typed: str) -> str:
    """Return a typed name without the words around it: "BERT" for "the original BERT paper"."""
    return _AROUND_A_NAME.sub("", typed)


def index_aliases(
    titles: list[str], abstracts: list[str], sentences: Iterable["CitingSentence"]
) -> dict[str, np.ndarray]:
    """Return the table of names as named arrays, with a line for each name and paper, sorted by name."""
    votes: dict[str, Counter[int]] = defaultdict(Counter)
    n_citing: Counter[tuple[str, int]] = Counter()
    uses = {
        (name_before_marker(sentence.anchor), sentence.citing, sentence.cited)
        for sentence in sentences
        if sentence.n_in_marker == 1
    }
    citing_votes: dict[tuple[str, int, int], float] = defaultdict(float)  # A citing paper votes only once.
    for name, citing, cited in uses:
        vote = (alias_key(name), citing, cited)
        citing_votes[vote] = max(citing_votes[vote], 1 if _is_name_like(name) else PLAIN_WORD_VOTES)
    for (key, _, cited), weight in citing_votes.items():
        votes[key][cited] += weight  # type: ignore[assignment]
        n_citing[key, cited] += 1
    for row, (title, abstract) in enumerate(zip(titles, abstracts, strict=True)):
        declared = dict.fromkeys(map(alias_key, _names_in_abstract(abstract)), ABSTRACT_VOTES)
        declared |= dict.fromkeys(map(alias_key, _names_in_title(title)), TITLE_VOTES)
        for key, weight in declared.items():
            votes[key][row] += weight

    lines = sorted(
        (key, row, count, count / by_row.total(), n_citing[key, row])
        for key, by_row in votes.items()
        for row, count in by_row.items()
        if len(key) > 1 and count >= 1
    )
    hashes = hash_terms([key for key, *_ in lines])
    order = np.argsort(hashes, kind="stable")
    values = np.array([line[1:] for line in lines], float).reshape(-1, len(Alias._fields))
    return {"alias_keys": hashes[order], "alias_values": values[order]}


def look_up_alias(contents: Mapping[str, Any], name: str) -> list[Alias]:
    """Return the papers that a typed name may mean, the likeliest first."""
    # A typed "darts" may be "DARTS" or the plural of "DART", so both keys are tried.
    keys = dict.fromkeys([alias_key(name.upper()), alias_key(name), alias_key(name.lower())])
    for wanted in hash_terms(list(keys)):
        lines = slice(*(np.searchsorted(contents["alias_keys"], wanted, side) for side in ("left", "right")))
        aliases = [
            Alias(int(row), votes, share, int(n_citing))
            for row, votes, share, n_citing in contents["alias_values"][lines].tolist()
        ]
        if aliases:
            return sorted(aliases, key=lambda alias: -alias.votes)
    return []


def names_in_prose(text: str) -> list[str]:
    """Return the words of a sentence that are written as names are, and each two of them side by side."""
    words = [word.strip(_PUNCTUATION) for word in text.split()]
    # The first word has a capital in any case.
    names = [word if (_is_name_like(word) if i else _is_coined(word)) else "" for i, word in enumerate(words)]
    pairs = [f"{first} {second}" for first, second in pairwise(names) if first and second]
    return list(dict.fromkeys([*filter(None, names), *pairs]))


def name_before_marker(anchor: str) -> str:
    """Return the name that ends the words before a citation marker, or else the last word, or nothing."""
    words = anchor.rstrip(" ([,;").split()
    if len(words) > 1 and words[-1].removesuffix("s") in _GENERIC_NOUNS:
        words.pop()
    if not words:
        return ""
    name = [words.pop()]
    if _VERSION.fullmatch(name[0]) and words:
        name.insert(0, words.pop())
    while words and _is_name_like(name[0]) and not name[0].startswith("(") and _continues_name(words[-1]):
        name.insert(0, words.pop())
    text = " ".join(name).strip(_PUNCTUATION)
    is_word = any(map(str.isalpha, text)) and text.removesuffix("s") not in _GENERIC_NOUNS
    return text if is_word and len(name) <= MAX_NAME_WORDS and not _is_stop_word(text) else ""


def _continues_name(word: str) -> bool:
    """Return whether a word belongs to the name that follows it, as "Faster" does in "Faster R-CNN"."""
    word = word.lstrip("(")
    is_opening = _is_stop_word(word) or word.lower() in _OPENING_WORDS
    return word[:1].isupper() and word[-1].isalnum() and not is_opening


def _is_stop_word(word: str) -> bool:
    return word.lower() in STOP_WORDS and not (word.isupper() and len(word) > 1)


def _is_name_like(word: str) -> bool:
    """Return whether a word has a capital letter, or both letters and digits."""
    return word != word.lower() or (word.islower() and any(map(str.isdigit, word)))


def _is_coined(word: str) -> bool:
    """Return whether a word is written as no ordinary word is, as "BERT", "ResNet" and "word2vec" are."""
    return _is_name_like(word) and not word.replace("-", " ").istitle()


def _names_in_title(title: str) -> list[str]:
    """Return the words before a title's colon if they are few, and its coined words in brackets."""
    names = list(filter(_is_coined, _IN_BRACKETS.findall(title)))
    short_title = _SHORT_TITLE.match(title)
    if short_title and len(short_title[1].split()) <= MAX_NAME_WORDS:
        return [*names, short_title[1]]
    return names + list(filter(_is_coined, _AFTER_HEADER.findall(title)))


def _names_in_abstract(abstract: str) -> list[str]:
    """Return the names that an abstract gives to what its paper proposes."""
    return [name for pattern in _INTRODUCED for name in pattern.findall(abstract) if _is_name_like(name)]
