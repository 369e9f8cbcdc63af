"""Count the bags of papers, and gather all that a digest needs to know of a corpus.

Nothing here is weighted or learned, and every link keeps the month from which it is known. So one stored copy
serves a digest of any period. Months are integers (12 * year + month - 1).
"""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.parquet as pq

from citelens.corpus.view import OUTSIDE, Corpus
from citelens.corpus.works import WORK_COLUMNS, work_keys
from citelens.embedding.papers import abstract_or_opening
from citelens.search.bags import Bags, PaperBags
from citelens.search.terms import STOP_WORDS, hash_terms, stem, words_of
from citelens.text.identifiers import canonical_id, is_arxiv_id
from citelens.text.months import UNKNOWN, parse_month
from citelens.text.names import author_key

# Both a paper and a reference have these fields, from which work keys are made.
KEY_COLUMNS = ["title", "year", "arxiv", *WORK_COLUMNS]
TITLE_COUNT = 3  # A word of the title counts as this many of the abstract.
MAX_TEXT_CHARS = 5000  # A longer title or abstract is cut, since it is no real one.


def index_corpus(corpus: Corpus) -> dict[str, Any]:
    """Return the corpus's bags, dates and citations by name, to be stored.

    `known`, `text_known`, `month` and `labelled` are the columns of `Corpus.papers`. `citations` has the
    citing row, the cited row and the month of each. `totals` has the citations that a database counted for
    each paper, and `totals_known` the month of that count.
    """
    papers = corpus.details("paper_id", "abstract", "cited_by", "cited_by_date", *KEY_COLUMNS)
    if not all(map(str.strip, papers.abstract)):
        openings = {row: abstract_or_opening(parts) for row, parts in corpus.texts()}
        papers["abstract"] = pd.Series(openings)

    # A linked reference takes its paper's key, which is a title that no earlier paper has, or else the id.
    keys = pd.Series(work_keys(papers))
    keys = keys.mask(keys.duplicated() | (keys == ""), "paper:" + papers.paper_id).to_numpy(object)
    references = corpus.bibliographies("key", *WORK_COLUMNS)
    is_linked = (references.cited != OUTSIDE).to_numpy()
    works = keys[references.cited]
    works[~is_linked] = work_keys(references[~is_linked])
    cited = references[["citing"]].assign(work=works, weight=1 + _mention_counts(corpus, references))

    counted = [parse_month(day) if isinstance(day, str) else UNKNOWN for day in papers.cited_by_date]
    return {
        **count_bags(papers, cited, keys).contents(),
        **{name: corpus.papers[name].to_numpy() for name in ("known", "text_known", "month", "labelled")},
        "citations": corpus.citations[["citing", "cited", "known"]].to_numpy(np.int32).T,
        "totals": papers.cited_by.to_numpy(float, na_value=np.nan),
        "totals_known": np.array(counted),
    }


def count_bags(papers: pd.DataFrame, references: pd.DataFrame, *further_keys: np.ndarray) -> PaperBags:
    """Return the bags of some papers.

    Args:
        papers: A table with the columns paper_id, abstract and KEY_COLUMNS.
        references: A table of the `citing` paper's position, the cited `work`'s key and a `weight`.
        further_keys: Arrays with another work key for each paper.
    """
    words = (
        TITLE_COUNT * _stems(title) + _stems(abstract)
        for title, abstract in zip(papers.title, papers.abstract, strict=True)
    )
    authors = ({*map(author_key, names)} for names in papers.authors)
    names = (
        set(keys).union(ids)
        for ids, *keys in zip(_id_keys(papers), *_keys(papers), *further_keys, strict=True)
    )
    references = references[references.work != ""]
    works = hash_terms(references.work.tolist())
    return PaperBags(
        words=_count_strings(words),
        authors=_count_strings(authors),
        references=Bags.from_occurrences(len(papers), references.citing, works, references.weight),
        names=_count_strings(names),
    )


def _stems(text: str) -> list[str]:
    return [stem(word) for word in words_of(text[:MAX_TEXT_CHARS]) if word not in STOP_WORDS]


def _keys(papers: pd.DataFrame) -> list[np.ndarray]:
    """Return each paper's work key as a reference with its title has it, and as one without."""
    return [work_keys(papers), work_keys(papers.assign(title=None, venue=None))]


def _id_keys(papers: pd.DataFrame) -> list[list[str]]:
    """Return the work key of each id of each paper. Its own id counts if that is an arXiv id or a DOI."""
    keys = []
    for paper_id, arxiv, doi, others in zip(
        papers.paper_id, papers.arxiv, papers.doi, papers.ids, strict=True
    ):
        ids = [arxiv, doi, *(others if isinstance(others, list | np.ndarray) else [])]
        name = canonical_id(paper_id)
        if is_arxiv_id(name) or (name.startswith("10.") and "/" in name):
            ids.append(name)
        keys.append([f"id:{canonical_id(given)}" for given in ids if given and isinstance(given, str)])
    return keys


def _count_strings(bags: Iterable[Iterable[str]]) -> Bags:
    """Return the bags that hold these strings, without the empty string."""
    hashes = [hash_terms([*filter(None, strings)]) for strings in bags]
    papers = np.repeat(np.arange(len(hashes)), [len(bag) for bag in hashes])
    return Bags.from_occurrences(len(hashes), papers, np.concatenate([hash_terms([]), *hashes]))


def _mention_counts(corpus: Corpus, references: pd.DataFrame) -> np.ndarray:
    """Return how often each reference is mentioned. The markers of an enumeration share one mention."""
    file = corpus.folder / "mentions.parquet"
    mentions = pq.read_table(file, columns=["paper_id", "key", "enumeration"]).to_pandas()
    mentions["citing"] = corpus.rows(mentions.paper_id)
    mentions["share"] = 1 / mentions.groupby(["citing", "enumeration"]).citing.transform("size").fillna(1)
    counts = mentions.groupby(["citing", "key"], as_index=False).share.sum()
    return references[["citing", "key"]].merge(counts, how="left").share.fillna(0).to_numpy()
