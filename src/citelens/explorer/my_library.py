"""Keep the reader's library between starts of the explorer, and tell which listed papers are in it.

The library has three sources: the paths given to `citelens explore --for`, copies of the files that were
dropped on the page, and papers that were added by name. The last two are kept in the user's data folder, and
serve every corpus. A paper's row is its position in the corpus.
"""

import json
import shutil
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from platformdirs import user_data_path

from citelens.errors import CitelensError
from citelens.explorer.uploads import Upload, save_uploads
from citelens.io.atomic import atomic_write
from citelens.io.files import path_as_text
from citelens.io.fingerprints import file_fingerprint
from citelens.query.digest_period import choose_period
from citelens.query.known_papers import known_papers
from citelens.query.lens import Lens
from citelens.query.library import DISTINCTIVE_TITLE_CHARS, Sources, describe_library, read_library
from citelens.text.names import normalize_text

MAX_LISTED_PROBLEMS = 20


class LibraryPapers(NamedTuple):
    """What a library holds, as far as one corpus is concerned."""

    n_papers: int
    rows: np.ndarray  # the corpus's copies of its papers
    ids: frozenset[str]  # the same, by id
    titles: frozenset[str]  # the normalised titles that are long enough to name a work outside the corpus
    problems: list[str]

    def holds(self, paper: dict[str, Any]) -> bool:
        """Return whether a paper of an answer is in the library."""
        if paper.get("outside"):
            return normalize_text(paper["title"]) in self.titles
        return paper["paper_id"] in self.ids


_NOTHING = LibraryPapers(0, np.zeros(0, int), frozenset(), frozenset(), [])


class MyLibrary:
    """This is the library of the person who runs the explorer."""

    def __init__(self, lens: Lens, given_paths: Sequence[Path]) -> None:
        """Open the stored library, and add the given files and folders to it for this run."""
        self._lens = lens
        self._given_paths = [path.expanduser() for path in given_paths]
        self._folder = user_data_path("citelens") / "library"
        self._dropped = self._folder / "files"
        self._names_file = self._folder / "names.json"
        self._state: object = None
        self._papers = _NOTHING
        self._n_readings = 0
        if self._given_paths:  # A wrong path is reported at the start.
            read_library(lens, Sources(self._given_paths, []))

    def sources(self) -> Sources:
        """Return the library's paths and names."""
        dropped = [self._dropped] if self._dropped_names() else []
        return Sources([*self._given_paths, *dropped], self._names())

    def papers(self) -> LibraryPapers:
        """Return what the library holds. It is read again once it or the index has changed."""
        paths = [*self._given_paths, self._dropped, self._names_file]
        state = (self._lens.results_store, file_fingerprint(paths))
        if state != self._state:
            self._papers, self._state = self._read(), state
            self._n_readings += 1
        return self._papers

    def version(self) -> int:
        """Return a number that changes whenever the library or the index does."""
        self.papers()
        return self._n_readings

    def summary(self) -> dict[str, Any]:
        """Return the library's size and sources, and what could not be read."""
        held, papers = self.papers(), self._lens.results_store.papers
        names = self._names()
        named = papers[papers.paper_id.isin(names)]
        titles = dict(zip(named.paper_id, named.title, strict=True))
        return {
            "size": held.n_papers,
            "in_corpus": len(held.rows),
            "given": list(map(path_as_text, self._given_paths)),
            "files": self._dropped_names(),
            "names": [{"name": name, "title": titles.get(name)} for name in names],
            "folder": path_as_text(self._folder),
            "problems": held.problems,
        }

    def add_files(self, uploads: Sequence[Upload]) -> None:
        """Store copies of the files. Each replaces an earlier one of its name."""
        self._prepare_change()
        save_uploads(self._dropped, uploads)

    def add_names(self, names: Sequence[str]) -> None:
        """Add papers by their ids or titles. One that the corpus has is stored by its id."""
        stored = self._names()
        for name in filter(None, map(str.strip, names)):
            with suppress(CitelensError):
                name = self._lens.results_store.papers.paper_id.iloc[self._lens.resolver.resolve(name)]
            stored.append(name)
        self._save_names(stored)

    def remove_name(self, name: str) -> None:
        """Remove a paper that was added by name."""
        self._save_names([other for other in self._names() if other != name])

    def remove_file(self, name: str) -> None:
        """Delete the copy of a dropped file or folder."""
        if name not in self._dropped_names():
            raise CitelensError("The library has no file of that name. Load the page again.")
        self._prepare_change()
        path = self._dropped / name
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink()

    def _dropped_names(self) -> list[str]:
        return sorted(path.name for path in self._dropped.glob("*"))

    def _names(self) -> list[str]:
        return json.loads(self._names_file.read_bytes()) if self._names_file.exists() else []

    def _save_names(self, names: list[str]) -> None:
        self._prepare_change()
        with atomic_write(self._names_file) as file:
            file.write(json.dumps(list(dict.fromkeys(names))).encode())

    def _prepare_change(self) -> None:
        self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)  # What someone reads is private.
        self._state = None

    def _read(self) -> LibraryPapers:
        """Read the sources, and match their papers to the corpus's."""
        sources, results_store = self.sources(), self._lens.results_store
        if not (sources.paths or sources.names):
            return _NOTHING
        try:
            contents = read_library(self._lens, sources)
        except CitelensError as error:
            return _NOTHING._replace(problems=self._as_shown([str(error)]))
        known = known_papers(results_store, choose_period(results_store.papers, None, None))
        library = describe_library(self._lens, contents, known)
        titles = map(normalize_text, library.titles)
        return LibraryPapers(
            n_papers=len(library.titles),
            rows=library.copies,
            ids=frozenset(results_store.papers.paper_id.iloc[library.copies]),
            titles=frozenset(title for title in titles if len(title) >= DISTINCTIVE_TITLE_CHARS),
            problems=self._as_shown(contents.skipped),
        )

    def _as_shown(self, problems: list[str]) -> list[str]:
        """Return the first problems, with the dropped files named as the reader knows them."""
        shown = [problem.replace(f"{self._dropped.resolve()}/", "") for problem in problems]
        n_more = len(shown) - MAX_LISTED_PROBLEMS
        return [*shown[:MAX_LISTED_PROBLEMS], f"{n_more:,} more could not be read."] if n_more > 0 else shown
