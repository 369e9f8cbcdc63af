"""Read the entries of a reader's library from its files, and keep the work in the user's cache folder.

An entry is one paper of a library. A library that has not changed is loaded in one piece. In one that has,
only the changed files are parsed, and only the new texts are encoded.
"""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from platformdirs import user_cache_path

from citelens.embedding.model_folder import ModelDescription
from citelens.embedding.papers import MODEL_FOLDER, paper_text
from citelens.errors import CitelensError
from citelens.io.cache import Cache, cache_key
from citelens.io.escapes import printable
from citelens.io.files import path_as_text
from citelens.io.fingerprints import FINGERPRINT_LENGTH, file_fingerprint, fingerprint
from citelens.io.progress import log, track
from citelens.io.versions import VERSIONS
from citelens.parsing.folder import list_folder
from citelens.query.results_store import ResultsStore
from citelens.query.vectors import PART, PaperVectors
from citelens.search.bags import PaperBags

MAX_LISTED_FILES = 5
TEXTS_BETWEEN_SAVES = 200  # An interrupted first run loses the encoding of at most this many texts.


class Entries(NamedTuple):
    """The papers that some files hold, each once. `skipped` names what could not be read, with the cause."""

    titles: list[str]
    abstracts: list[str]
    surnames: list[list[str]]
    months: list[int]  # the last month in which each may have appeared, or UNKNOWN
    skipped: list[str]
    bags: PaperBags


def read_entries(paths: Sequence[Path], records: Sequence[dict[str, Any]] = ()) -> Entries:
    """Return the entries of some files and folders, followed by those of some further paper records."""
    if missing := [path for path in paths if not path.exists()]:
        raise CitelensError(
            f"{path_as_text(missing[0])} does not exist. Give the path of an export, a paper or a folder."
        )
    paths = [path.resolve() for path in paths]
    files = [file for path in paths for file in (list_folder(path).papers if path.is_dir() else [path])]
    cache = _user_cache()
    # The key leaves out the files' state, so a library that changes every week replaces its one cache entry.
    key = cache_key("build_index", "library", paths)
    state = fingerprint(VERSIONS["read_papers"], file_fingerprint(files), records)
    if arrays := cache.get(key):
        saved_state, *columns = json.loads(arrays[0].tobytes())
        if saved_state == state:
            return Entries._make([*columns, PaperBags.from_arrays(arrays[1:])])

    from citelens.query.library_parsing import parse_entries

    entries, is_final = parse_entries(files, records, cache)
    if entries.titles:  # Otherwise the caller's error names the files.
        for problem in entries.skipped[:MAX_LISTED_FILES]:
            log.warning("Left out of the library: %s", printable(problem))
        if len(entries.skipped) > MAX_LISTED_FILES:
            log.warning("`citelens parse` names all %d that were left out.", len(entries.skipped))
    if is_final:
        columns = json.dumps([state, *entries[:-1]]).encode()
        cache.put(key, [np.frombuffer(columns, np.uint8), *entries.bags.arrays()])
    return entries


def encode_once(results_store: ResultsStore, titles: Sequence[str], abstracts: Sequence[str]) -> np.ndarray:
    """Return the papers' sentence vectors, without columns if the index has none.

    One cache entry holds the vectors of all the texts that a model has encoded.
    """
    paper_vectors = PaperVectors.open(results_store)
    if paper_vectors is None:
        return np.zeros((len(titles), 0), np.float32)
    cache = _user_cache()
    model = ModelDescription.read(results_store.snapshot.root / PART / MODEL_FOLDER)._replace(attempt="")
    key = cache_key("encode_papers", "library", model)
    digests, vectors = cache.get(key) or (np.array([], f"S{FINGERPRINT_LENGTH}"), paper_vectors.papers[:0])
    wanted = [fingerprint(text).encode() for text in map(paper_text, titles, abstracts)]
    encoded = set(digests.tolist())
    new = list({digest: paper for paper, digest in enumerate(wanted) if digest not in encoded}.values())
    batches = [new[start : start + TEXTS_BETWEEN_SAVES] for start in range(0, len(new), TEXTS_BETWEEN_SAVES)]
    if len(batches) > 1:
        log.info("encoding %d papers of the library, which is done only once", len(new))
    for batch in track(batches, "batches of the library encoded", len(batches)):
        added = paper_vectors.encode_papers([titles[i] for i in batch], [abstracts[i] for i in batch])
        digests, vectors = np.append(digests, [wanted[i] for i in batch]), np.vstack([vectors, added])
        cache.put(key, [digests, vectors])
    positions = {digest: position for position, digest in enumerate(digests.tolist())}
    return vectors[[positions[digest] for digest in wanted]]


def _user_cache() -> Cache:
    """Return the cache in the user's cache folder, or one that stores nothing if that cannot be made."""
    folder = user_cache_path("citelens") / "libraries"
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)  # What someone reads is private.
    except OSError as error:
        log.warning("The library is read anew each time, because the cache cannot be made: %s", error)
        return Cache()
    return Cache(folder)
