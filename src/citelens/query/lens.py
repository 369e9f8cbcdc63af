"""Define `Lens`, the Python API. The commands and the explorer ask their questions through it too.

A paper's row is its position in the corpus. A facet is one respect in which papers can be alike: objective,
method or result. The reranker is a network that ranks papers by text and citations together. It answers only
the kinds of query on which it beat the text ranking when the index was built.
"""

import re
from collections.abc import Iterable
from functools import cached_property
from os import PathLike, path
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from citelens.errors import CitelensError
from citelens.query.answers import DEFAULT_TOP, NOT_IN_CORPUS, QueryPaper
from citelens.query.periods import TypedDate, parse_period
from citelens.query.results_store import ResultsStore
from citelens.similarity.facets import FACETS
from citelens.text.months import DateRange, parse_month

# Other modules are imported when a question needs them, because imports are most of a command's time.
if TYPE_CHECKING:
    from citelens.query.resolver import PaperResolver
    from citelens.query.search_index import SearchIndex

Name = str | PathLike[str]
MAX_TOP = 10_000  # An answer lists at most this many papers.
MAX_CONTEXT_CHARS = 20_000


class Lens:
    """A lens answers questions from the results of a run.

    Each answer is a DataFrame whose `attrs["about"]` says what it holds. A paper is named by an id, a URL, a
    DOI, a rough title or a file. A problem that the caller can fix raises CitelensError.
    """

    def __init__(self, results: Name = "results", corpus: str | None = None, *, files: bool = True) -> None:
        """Open the results. With `files=False`, no string is ever taken for a path, as a server needs."""
        self.results_store = ResultsStore(Path(results).expanduser(), corpus)
        self._strings_may_be_paths = files

    def refresh(self) -> None:
        """Switch to the last complete index, if a run has published a new one. Each question calls this."""
        if self.results_store.is_outdated():
            self.results_store = ResultsStore(self.results_store.results, self.results_store.name)
            for cached in ("resolver", "index"):
                vars(self).pop(cached, None)

    @cached_property
    def resolver(self) -> "PaperResolver":
        """Return the object that finds corpus papers by id or title."""
        from citelens.query.resolver import PaperResolver

        return PaperResolver(self.results_store)

    @cached_property
    def index(self) -> "SearchIndex":
        """Return the search index, which ranks the corpus's papers by similarity."""
        from citelens.query.search_index import SearchIndex

        return SearchIndex(self.results_store)

    def find(
        self,
        text: str = "",
        top: int = DEFAULT_TOP,
        *,
        author: str | None = None,
        since: TypedDate = None,
        until: TypedDate = None,
    ) -> pd.DataFrame:
        """Return the papers that match an id, a title, a short name, authors, words or a meaning.

        The column `why` says what matched, and the answer is empty if nothing fits. `author`, `since` and
        `until` narrow the search. With no text, the papers that they leave are listed, the newest first.
        """
        from citelens.query.find import find

        self.refresh()
        _check_limits(top, text)
        _check_limits(top, author)
        return find(self, text, top, author, parse_period(since, until))

    def score(self, *papers: Name, month: str | None = None, as_of: TypedDate = None) -> pd.DataFrame:
        """Forecast the first-year citations of files, folders, arXiv ids and corpus papers, as ordered.

        With `month` (YYYY-MM), files are scored as if they appeared then. A corpus paper also gets its
        citations so far and its updated forecast, as of the year, month or day `as_of`, or else of the newest
        month. Inputs that give no forecast are listed in `attrs["faults"]`; if none gives one, that is an
        error.
        """
        from citelens.query.batch import score_all

        self.refresh()
        inputs = [(paper, self.is_path(paper)) for paper in papers]
        later_month = None if as_of is None else parse_period(None, as_of).latest
        return score_all(self.results_store, self.resolver, inputs, _parse_month_option(month), later_month)

    def digest(
        self,
        month: str | None = None,
        *,
        library: Name | Iterable[Name] | None = None,
        since: TypedDate = None,
        until: TypedDate = None,
        topic: str | Iterable[str] | None = None,
        near: Name | Iterable[Name] | None = None,
        new: bool = False,
        top: int = 20,
    ) -> pd.DataFrame:
        """Return a period's papers, by what was known at its end: the most promising or most relevant first.

        Args:
            month: The period, as YYYY-MM. Without any period, it is the newest month.
            library: The path of an export, a paper or a folder, or a list of such paths and papers' names.
                The papers are then ranked by their `relevance` to its reader, and its own are left out.
            since: The year, month or day in which the period starts.
            until: The year, month or day in which it ends.
            topic: Only papers about these words are kept, or about any of several topics.
            near: Only papers that resemble this paper are kept, or any of several.
            new: Whether to leave out the papers that were given to `mark_shown` for the same library.
            top: The most papers to return.
        """
        from citelens.query.digest import DigestQuery, digest
        from citelens.query.library import Sources

        self.refresh()
        topics = [text for text in _as_list(topic) if text.strip()]
        _check_limits(top, "".join(topics))
        sources = None
        if library is not None:
            # One string is always a path, so that a mistyped path is not taken for a title.
            is_path = isinstance(library, str) and self._strings_may_be_paths
            given = _as_list(Path(str(library)) if is_path else library)
            paths = [Path(name).expanduser() for name in given if self.is_path(name)]
            sources = Sources(paths, [str(name) for name in given if not self.is_path(name)])
        near_papers = [self.query_paper(name) for name in _as_list(near)]
        period = _parse_digest_period(month, since, until)
        return digest(self, DigestQuery(period, sources, topics, near_papers, new, top))

    def mark_shown(self, digest: pd.DataFrame) -> None:
        """Record the papers of a digest that was asked for with `new`, once they have been delivered."""
        from citelens.query.shown import mark_shown

        if "shown" not in digest.attrs:
            raise CitelensError(
                "Only a digest of new papers can be marked as shown. Ask for it with new=True."
            )
        mark_shown(digest, **digest.attrs["shown"])

    def similar(
        self,
        paper: Name,
        *,
        same: str | None = None,
        different: str | None = None,
        text_only: bool = False,
        top: int = DEFAULT_TOP,
    ) -> pd.DataFrame:
        """Return the papers most like this one: overall, or in the facet `same` and not in `different`.

        Overall, citations count too, unless `text_only` or they have not been shown to help in this corpus.
        """
        from citelens.query.similar import similar

        self.refresh()
        _check_limits(top)
        same, different = _parse_facet(same), _parse_facet(different)
        return similar(self, paper, same, different, text_only, top)

    def suggest(
        self, paper: Name | None = None, *, context: str | None = None, top: int | None = None
    ) -> pd.DataFrame:
        """Return what a draft fails to cite, or what to cite in the sentence `context`, or beside a paper.

        A file without a context is a draft. For a draft or a sentence alone, `score` is a probability, and
        each work has its `sentence`, its evidence (`why`) and its `bibtex`. The answer is empty, and its
        heading says why, if the text is from another field or nothing is likely enough.
        """
        from citelens.query.suggest import suggest

        self.refresh()
        _check_limits(1 if top is None else top, context)
        return suggest(self, paper, context, top)

    def track_record(self, *, papers: bool = False) -> pd.DataFrame:
        """Return how the forecasts that `follow` and `update` recorded have fared, by the month of recording.

        With `papers`, the answer has a line for each recorded forecast instead. It is empty if there is none.
        """
        from citelens.query.track_record import recorded_forecasts, track_record

        self.refresh()
        return (recorded_forecasts if papers else track_record)(self.results_store)

    def export_encoder(self, folder: Name, *, method: str | None = None) -> Path:
        """Write a fine-tuned encoder into a new or empty folder, in Hugging Face's format, and return that.

        `method` is needed only if the run has saved several encoders.
        """
        from citelens.query.export import export_encoder

        self.refresh()
        folder = Path(folder).expanduser()
        export_encoder(self.results_store, folder, method)
        return folder

    def export_vectors(self, file: Name, *, facet: str | None = None) -> Path:
        """Write the papers' vectors in one facet, or in all three, to a new file, and return its path.

        A `.parquet` file has `paper_id` and a column of vectors for each facet. A `.kv` file holds gensim
        `KeyedVectors` by paper id, in which the facets are concatenated.
        """
        from citelens.query.export import export_vectors

        self.refresh()
        file = Path(file).expanduser()
        export_vectors(self.results_store, file, _parse_facet(facet))
        return file

    def query_paper(self, name: Name) -> QueryPaper:
        """Look up a name in the corpus, or parse the file that it names."""
        if isinstance(name, str) and (not self.is_path(name) or Path(name).is_dir()):
            row = self.resolver.resolve(name)
            papers = self.results_store.papers
            return QueryPaper(row, papers.title.iloc[row] or papers.paper_id.iloc[row], None)
        from citelens.query.external_papers import ExternalPapers

        parsed = ExternalPapers(self.results_store, self.resolver, [Path(name)])
        if len(parsed) > 1:
            raise CitelensError(f"{name} holds {len(parsed)} papers. Give a file with one.")
        match = parsed.corpus_matches[0]
        return QueryPaper(NOT_IN_CORPUS if match is None else match, parsed.papers.title[0], parsed)

    def is_path(self, name: Name) -> bool:
        """Return whether the name is that of a file or a folder."""
        if not isinstance(name, str):
            return True
        # Path.exists would raise on a name as long as a title may be.
        return self._strings_may_be_paths and path.exists(name)  # noqa: PTH110


def _check_limits(top: int, text: str | None = None) -> None:
    """Raise if the number of papers asked for is out of range, or the text is too long."""
    if not 1 <= top <= MAX_TOP:
        raise CitelensError(f"top is {top}. Ask for 1 to {MAX_TOP:,} papers.")
    if len(text or "") > MAX_CONTEXT_CHARS:
        raise CitelensError(
            f"The text is over {MAX_CONTEXT_CHARS:,} characters. Give a sentence or a paragraph."
        )


def _as_list(given: Any) -> list[Any]:
    """Return an option's values, whether it was given none, one or several."""
    if given is None:
        return []
    return [given] if isinstance(given, str | PathLike) else list(given)


def _parse_digest_period(month: str | None, since: TypedDate, until: TypedDate) -> DateRange | None:
    """Return the period that a digest is asked for, or None if it is given none."""
    number = _parse_month_option(month)
    if since is None and until is None:
        return None if number is None else DateRange(number, number)
    if number is not None:
        raise CitelensError("A month was given as well as --since or --until. Give one or the other.")
    return parse_period(since, until)


def _parse_facet(name: str | None) -> str | None:
    """Return the facet that a name such as "Methods" means, or None for no name."""
    facet = name and name.strip().lower().removesuffix("s")
    if facet and facet not in FACETS:
        raise CitelensError(f"No facet is called '{name}'. Choose from {', '.join(FACETS)}.")
    return facet or None


def _parse_month_option(text: str | None) -> int | None:
    """Return a typed month, such as 2021-04 or 2021/4/30, as the integer 12 * year + month - 1."""
    if text is None:
        return None
    match = re.fullmatch(r"([12]\d{3})[-/.](0?[1-9]|1[0-2])(?:[-/.]\d\d?)?", text.strip())
    if not match:
        raise CitelensError(f"'{text}' is no month. Write it as YYYY-MM, such as 2021-04.")
    return parse_month(f"{match[1]}-{match[2]}")
