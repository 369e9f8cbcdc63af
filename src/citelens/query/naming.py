"""Decide which paper a typed title, short name or author means, or refuse and list the candidates.

A wrong paper is worse than a question back. So a name is accepted only if the corpus gives no good reason to
think that it means another paper, inside the corpus or outside it.
"""

from collections.abc import Callable, Iterable

import numpy as np

from citelens.corpus.view import OUTSIDE
from citelens.errors import CitelensError
from citelens.io.escapes import printable
from citelens.query.author_query import in_year, read_author_query
from citelens.query.results_store import ResultsStore
from citelens.query.retriever import retriever_of
from citelens.query.title_match import MAX_CHECKED_TITLES, MIN_MARGIN, TitleMatch, is_spelling_of
from citelens.search.aliases import Alias, bare_name

SURE_MATCH = 82  # From this similarity on, a typed title may name a paper without a question back.
EXACT_MATCH = 100  # Only a title that is typed in full is more similar than this.
MAX_LISTED = 8  # An error message lists this many papers.
MIN_TITLE_WORDS = 3  # Fewer words are seldom a whole title.
WELL_CITED = 5
# A short name means a paper if that has this many votes, this share of all, and this many times any rival's.
SURE_ALIAS_VOTES = 2
SURE_ALIAS_SHARE = 0.4
SURE_ALIAS_LEAD = 2
MIN_TITLE_ALIAS_SHARE = 0.3  # With less of a known name's votes, a paper whose title has it is not meant.
KNOWN_ALIAS_VOTES = 3
SURE_CITATION_LEAD = 4  # Of papers with one author and title word, one with this lead is meant.


def resolve_name(
    results_store: ResultsStore, typed: str, matches: list[TitleMatch], count_titles: Callable[[str], int]
) -> int:
    """Return the row that a typed name means, or raise a CitelensError.

    `matches` are the most similar titles, and `count_titles` says how many titles use a word.
    """
    confirmed = _confirmed_titles(results_store, typed, matches, count_titles)
    exact = [match.row for match in confirmed if match.percent > EXACT_MATCH]
    if len(exact) == 1:
        return exact[0]
    aliases = retriever_of(results_store).aliases(bare_name(typed))
    if not exact and _is_sure(aliases):
        return aliases[0].row
    if _has_clear_best(confirmed) and not _means_another(aliases, confirmed[0].row):
        return confirmed[0].row
    by_author = _by_first_author(results_store, typed)
    named = [alias.row for alias in aliases if alias.row != OUTSIDE]
    if len(by_author) == 1 and not confirmed and not aliases:
        return by_author[0]

    corpus = results_store.name
    candidates = [*exact, *named, *by_author, *(match.row for match in confirmed)]
    near = [match.row for match in matches]
    if aliases and aliases[0].row == OUTSIDE and aliases[0].share > 1 / 2:
        problem = f"'{typed}' mostly means a work that is not in {corpus}. Give its file"
        if candidates:
            problem += f", or the id of one of these:{_listing(results_store, candidates)}"
        raise CitelensError(problem if candidates else f"{problem}.")
    if candidates:
        listing = _listing(results_store, candidates + near)
        raise CitelensError(f"'{typed}' names no single paper. Give the id of the one you mean:{listing}")
    if near:
        raise CitelensError(
            f"No paper in {corpus} has the title '{typed}'. Give its file, or the id of one of these "
            f"near titles:{_listing(results_store, near)}"
        )
    raise CitelensError(
        f"No paper in {corpus} has an id or a title like '{typed}'. Look for it with `citelens search`, or "
        "give its file."
    )


def _is_sure(aliases: list[Alias]) -> bool:
    """Return whether the first of the papers that a short name may mean is clearly the one."""
    if not aliases or aliases[0].row == OUTSIDE:
        return False
    best, *others = aliases
    # References that were not linked count as outside, so that is no rival: it only lowers the share.
    rival_votes = max((alias.votes for alias in others if alias.row != OUTSIDE), default=0)
    has_lead = best.votes >= SURE_ALIAS_LEAD * rival_votes
    return has_lead and best.votes >= SURE_ALIAS_VOTES and best.share > SURE_ALIAS_SHARE


def _means_another(aliases: list[Alias], row: int) -> bool:
    """Return whether the typed text is a well-known short name, and seldom that of this paper."""
    share = sum(alias.share for alias in aliases if alias.row == row)
    return bool(aliases) and aliases[0].votes >= KNOWN_ALIAS_VOTES and share < MIN_TITLE_ALIAS_SHARE


def _confirmed_titles(
    results_store: ResultsStore, typed: str, matches: list[TitleMatch], count_titles: Callable[[str], int]
) -> list[TitleMatch]:
    """Return the matches whose titles the typed text spells, in whole or in part."""
    retriever = retriever_of(results_store)
    is_cited_outside = retriever.is_cited_outside(typed)
    # A pasted title starts with a capital, and a few keywords seldom do.
    is_capitalised = typed[:1].isupper()
    may_be_whole = is_capitalised and len(typed.split()) >= MIN_TITLE_WORDS
    confirmed = []
    for match in matches[:MAX_CHECKED_TITLES]:
        # If a paper is well cited, a work whose title is the start of its own would be cited too.
        is_well_cited = retriever.is_stored and retriever.n_citations[match.row] >= WELL_CITED
        to_end = is_cited_outside or (may_be_whole and not is_well_cited)
        title = results_store.papers.title.iloc[match.row]
        if is_spelling_of(
            typed, title, count_titles, from_start=is_cited_outside or is_capitalised, to_end=to_end
        ):
            confirmed.append(match)
    return confirmed


def _has_clear_best(matches: list[TitleMatch]) -> bool:
    """Return whether the first title is similar enough, and well ahead of the second."""
    if not matches or matches[0].percent < SURE_MATCH:
        return False
    return len(matches) == 1 or matches[0].percent - matches[1].percent >= MIN_MARGIN


def _by_first_author(results_store: ResultsStore, typed: str) -> list[int]:
    """Return the rows that fit a first author with a year or words of the title, the most cited first."""
    retriever = retriever_of(results_store)
    query = read_author_query(retriever, typed)
    if query is None or not (query.rest or query.year):
        return []
    if query.is_in_titles and not query.year:
        return []  # "Long video understanding" is likelier a title than Long's paper on that.
    rows = np.array([row for row, authorship in query.papers.items() if authorship.is_first], int)
    if query.rest:
        rows = rows[retriever.words.match(query.rest, ["title"]).all_in("title")[rows]]
    if query.year:
        rows = rows[in_year(results_store.papers.year.to_numpy(float, na_value=np.nan)[rows], query.year)]
    rows = rows[np.argsort(-retriever.n_citations[rows], kind="stable")]
    citations = retriever.n_citations[rows]
    if query.rest and len(rows) > 1 and citations[0] >= max(WELL_CITED, SURE_CITATION_LEAD * citations[1]):
        rows = rows[:1]
    return rows.tolist()


def _listing(results_store: ResultsStore, rows: Iterable[int]) -> str:
    """Return the ids and titles of the first distinct rows, one to a line, for an error message."""
    papers = results_store.papers.iloc[list(dict.fromkeys(rows))[:MAX_LISTED]]
    return "".join(
        f"\n  {printable(paper.paper_id)}  {printable(paper.title)}" for paper in papers.itertuples()
    )
