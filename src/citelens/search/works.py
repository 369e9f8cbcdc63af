"""Build the part of the index that `citelens suggest` reads: the works that a draft could cite.

A *work* is a corpus paper, or something outside the corpus that several of its papers cite. Works are
numbered with the corpus's rows first. The index holds who cites each, which are cited side by side, their
short names, their words, and what the reference lists say of the outside ones.
"""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from citelens.corpus.schema import SCHEMAS
from citelens.corpus.titles import MIN_PART_LETTERS
from citelens.corpus.view import OUTSIDE, Corpus
from citelens.corpus.works import WORK_COLUMNS, work_keys
from citelens.io import store
from citelens.io.progress import track
from citelens.search.aliases import index_aliases
from citelens.search.citing_sentences import CitingSentence, citing_sentences
from citelens.search.terms import hash_terms
from citelens.search.vocabulary import index_vocabulary
from citelens.search.work_keys import DESCRIPTION_COLUMNS, OUTSIDE_FILE, author_year_keys, exact_keys
from citelens.search.work_words import index_work_words
from citelens.text.matrices import Matrix, incidence, sum_along
from citelens.text.names import surname

MIN_CITING_PAPERS = 2  # An outside work is kept if this many papers cite it.
# References that share a title such as "Proceedings of the workshop" are told from one work by their authors.
MIN_SHARE_OF_FIRST_AUTHOR = 0.5
MIN_SHARE_WITH_VALUE = 0.05  # An id or a page that fewer of a work's references have was misread.
MAX_SHARE_WITH_TAIL = 0.2  # A longer title that is cited more than this share as often is another work.
MAX_ENUMERATION = 20  # Longer runs of markers say little about which works are alike.
RECENT_SHARE = 0.25  # This share of the papers, the latest ones, count as recent.
_AUTHOR_SEPARATOR = "\x1f"


def build_works_index(corpus: Corpus, out: Path) -> None:
    """Write the folders `works` and `vocabulary` of the search index `out`."""
    contents, outside = index_works(corpus)
    store.save(out / "works", contents)
    with pa.ipc.new_file(out / "works" / OUTSIDE_FILE, outside.schema) as writer:
        writer.write_table(outside)
    papers = corpus.details("title", "abstract").fillna("")
    store.save(out / "vocabulary", index_vocabulary(papers.title.tolist(), papers.abstract.tolist()))


def index_works(corpus: Corpus, with_sentences: bool = True) -> tuple[dict[str, Any], pa.Table]:
    """Return the index's arrays by name, and the table of the outside works.

    Reading the citing sentences takes most of the time, so it can be left out.
    """
    n_papers = len(corpus)
    papers = corpus.details("abstract", "keywords", "ids", *DESCRIPTION_COLUMNS)
    references = corpus.bibliographies("key", *WORK_COLUMNS)
    references = references[corpus.papers.text_known.to_numpy()[references.citing] <= corpus.until]
    n_references = len(references)
    references, outside = _number_works(references, n_papers)
    n_works = n_papers + len(outside)

    sentences: list[CitingSentence] = []
    enumerations = Matrix((0, n_works), dtype=np.float32)
    if with_sentences:
        sentences, enumerations = _read_mentions(corpus, references, n_works)
    cites = incidence(references.citing, references.work, (n_papers, n_works))
    side_by_side = (enumerations.T @ enumerations).tocsr()
    titles = [*papers.title.fillna(""), *outside.title.fillna("")]
    abstracts = [*papers.abstract.fillna(""), *[""] * len(outside)]
    keywords = ["" if words is None else " ".join(words) for words in papers.keywords]
    described = [f"{abstract} {words}" for abstract, words in zip(abstracts, keywords, strict=False)]
    contents = {
        "cites": cites,
        "cited_by": cites.T.tocsr(),
        "side_by_side": side_by_side,
        "n_recent_citations": sum_along(cites[int((1 - RECENT_SHARE) * n_papers) :], 0),
        "n_listings": sum_along(enumerations, 0),
        "share_newer": _share_newer(corpus),
        "known_share": _n_known_from_others(cites) / max(n_references, 1),
        "has_sentences": bool(sentences),
        **_index_keys(papers, references, outside),
        **index_aliases(titles, abstracts, sentences),
        **index_work_words(titles, described, sentences),
    }
    schema = pa.schema(SCHEMAS["references"].field(name) for name in DESCRIPTION_COLUMNS)
    return contents, pa.Table.from_pandas(outside, schema, preserve_index=False)


def _number_works(references: pd.DataFrame, n_papers: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the references that name a work, with its number as `work`, and the outside works in order."""
    unlinked = references[references.cited == OUTSIDE]
    unlinked = unlinked.assign(group=work_keys(unlinked)).query("group != ''")
    for column in ("doi", "arxiv"):  # Spellings of a title that come with the same id are one work.
        unlinked[column] = _without_strays(unlinked, column)
        ids = unlinked[column].str.lower()
        usual = _most_common(unlinked.group, ids)
        renamed = _most_common(ids.map(usual), unlinked.group)
        unlinked["group"] = unlinked.group.map(renamed).astype("str").fillna(unlinked.group)
    unlinked = unlinked[unlinked.groupby("group").citing.transform("nunique") >= MIN_CITING_PAPERS]

    names = unlinked.authors.map(lambda authors: _AUTHOR_SEPARATOR.join(authors) or None)
    first_authors = names.map(lambda text: surname(text.split(_AUTHOR_SEPARATOR)[0]), na_action="ignore")
    unlinked = unlinked.assign(group=_without_title_tails(unlinked.group, first_authors))
    is_usual = first_authors == unlinked.group.map(_most_common(first_authors, unlinked.group))
    is_one_work = is_usual.groupby(unlinked.group).transform("mean") >= MIN_SHARE_OF_FIRST_AUTHOR
    unlinked = unlinked.assign(authors=names.where(is_usual), title=unlinked.title.replace("", None))
    unlinked = unlinked[is_one_work]

    unlinked = unlinked.assign(**{name: _without_strays(unlinked, name) for name in ("volume", "page")})
    numbers, groups = pd.factorize(unlinked.group)
    columns = {name: _most_common(unlinked[name], unlinked.group) for name in DESCRIPTION_COLUMNS}
    outside = pd.DataFrame(columns).reindex(groups).reset_index(drop=True)
    outside["authors"] = [text.split(_AUTHOR_SEPARATOR) for text in outside.authors]
    works = references.cited.copy()
    works[unlinked.index] = n_papers + numbers
    numbered = references.assign(work=works)
    outside = outside.astype({name: object for name in DESCRIPTION_COLUMNS if name != "year"})
    return numbered[(works != OUTSIDE) & (works != references.citing)], outside


def _without_strays(references: pd.DataFrame, column: str) -> pd.Series:
    """Return a column without the values that only a small share of their group's references have."""
    n_with_value = references.groupby(["group", column]).citing.transform("size")
    n_in_group = references.groupby("group").citing.transform("size")
    return references[column].where(n_with_value >= MIN_SHARE_WITH_VALUE * n_in_group)


def _without_title_tails(groups: pd.Series, first_authors: pd.Series) -> pd.Series:
    """Merge each title that only adds a tail, such as a venue, into its author's much more cited title."""
    n_references, authors = groups.value_counts().to_dict(), _most_common(first_authors, groups).to_dict()
    merged, head = {}, ""
    for key in sorted(key for key in authors if ":" not in key):  # Only titles have no colon.
        is_tail = len(head) >= MIN_PART_LETTERS and key.startswith(head)
        if not is_tail:
            head = key
        elif authors[key] == authors[head] and n_references[key] <= MAX_SHARE_WITH_TAIL * n_references[head]:
            merged[key] = head
    return groups.map(lambda key: merged.get(key, key))


def _most_common(values: pd.Series, groups: pd.Series) -> pd.Series:
    """Return each group's most common value, by group. Missing values and groups do not count."""
    counts = pd.DataFrame({"group": groups, "value": values}).value_counts().reset_index()
    return counts.drop_duplicates("group").set_index("group").value


def _read_mentions(
    corpus: Corpus, references: pd.DataFrame, n_works: int
) -> tuple[list[CitingSentence], Matrix]:
    """Return the citations of works in the papers' texts, and an [enumeration, work] incidence matrix."""
    keyed = references.dropna(subset="key").drop_duplicates(["citing", "key"])
    entries = pd.MultiIndex.from_frame(keyed[["citing", "key"]])
    works = np.append(keyed.work, OUTSIDE)  # The position of an unknown entry is -1, which is the last.
    listed = [np.zeros((0, 3), int)]

    def number_cited(mentions: pa.Table) -> np.ndarray:
        citing = corpus.rows(mentions["paper_id"])
        cited = works[entries.get_indexer(pd.MultiIndex.from_arrays([citing, mentions["key"].to_pandas()]))]
        lines = np.stack([citing, mentions["enumeration"].fill_null(-1).to_numpy(), cited], axis=1)
        listed.append(lines[(lines >= 0).all(1)])
        return cited

    sentences = list(track(citing_sentences(corpus, number_cited), "citing sentences read"))
    lines = pd.DataFrame(np.concatenate(listed), columns=["citing", "enumeration", "work"])
    numbers = lines.groupby(["citing", "enumeration"]).ngroup()
    enumerations = incidence(numbers, lines.work, (numbers.nunique(), n_works))
    return sentences, enumerations[sum_along(enumerations) <= MAX_ENUMERATION]


def _n_known_from_others(cites: Matrix) -> float:
    """Return how many references name a work that would be in the index without the paper that has them."""
    n_citations = sum_along(cites, 0)
    is_paper = np.arange(len(n_citations)) < cites.shape[0]
    return float(n_citations[is_paper | (n_citations > MIN_CITING_PAPERS)].sum())


def _share_newer(corpus: Corpus) -> np.ndarray:
    """Return the share of the dated papers that are newer than each paper, or NaN for an undated one."""
    dates = corpus.papers.known.where(corpus.papers.year.notna())
    return 1 - dates.rank(pct=True).to_numpy(np.float32)


def _index_keys(papers: pd.DataFrame, references: pd.DataFrame, outside: pd.DataFrame) -> dict[str, Any]:
    """Return the sorted hashes of the keys by which a reference finds a work, and the work of each."""
    of_outside = references[references.work >= len(papers)]
    lines = pd.concat(
        pd.DataFrame({"key": keys, "work": works})
        for table, works in ((papers, np.arange(len(papers))), (of_outside, of_outside.work.to_numpy()))
        for keys in exact_keys(table)
    )
    exact = _most_common(lines.work.reset_index(drop=True), lines.key.reset_index(drop=True))
    untitled = outside[outside.title.isna()]
    keys = np.append(exact.index.to_numpy(object), author_year_keys(untitled))
    works = np.append(exact.to_numpy(int), len(papers) + untitled.index.to_numpy(int))
    hashes = hash_terms(keys[keys != ""].tolist())
    order = np.argsort(hashes, kind="stable")
    return {"keys": hashes[order], "key_works": works[keys != ""][order].astype(np.int32)}
