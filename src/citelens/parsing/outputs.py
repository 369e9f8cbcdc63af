"""Recognise what citelens wrote inside a folder of papers, so that only the user's files there are read.

A user may put a results folder among their papers. It holds a folder for each corpus, and beside those the
report, logs and downloads. Without this check, the next run would read those files as papers.
"""

import re
from pathlib import Path

# The workflow makes these folders within a corpus's folder.
_CORPUS_FOLDERS = {
    "generated",
    "crawl",
    "sentence_encoder",
    "vectors",
    "staged",
    "corpus",
    "forecast",
    "eccp",
    "current",
    "index",
    "kept",
    "track_record",
}
# Any of these paths, relative to a folder called {name}, shows that it holds a corpus's results.
_CORPUS_MARKERS = (
    "staged/papers.parquet",
    "corpus/papers.parquet",
    "kept/records.sqlite",
    "kept/cache",
    "crawl/papers.json",
    "../logs/{name}/read_papers.log",
    "../logs/{name}/fetch_papers.log",
    "../logs/{name}/generate_demo.log",
)
# This matches the outputs that belong to no one corpus, by their paths within the results folder.
_SHARED_OUTPUTS = re.compile(
    r"report/(?:index\.html|curves\.csv|(?:tables|figures)/[^/]+\.(?:tex|svg|pdf)|(?:forecast|eccp)\.(?:csv|md|tex))"
    r"|logs/.+\.log"
    r"|benchmarks/.+\.(?:tsv|json)"
    r"|checkpoints/[^/]+/[^/]+\.(?:json|safetensors|bin|model|txt|jinja)"
    r"|texts/(?:wikipedia|nlm|teufel|clscisumm|scicite)(?:\.json|\.txt)?"
)


class OutputFinder:
    """Finds citelens's outputs during a top-down walk, and remembers the results folders that it has met."""

    def __init__(self, results: Path | None) -> None:
        """Take the present run's results folder, if there is one. Others are recognised by their contents."""
        self._results = results.resolve() if results else None
        self._results_folders: list[Path] = []

    def written_in(self, folder: Path, folders: list[str], files: list[str]) -> set[str]:
        """Return the names of those folders and files in this folder that citelens wrote."""
        if self._is_results(folder, folders):
            self._results_folders.append(folder)
        written = _CORPUS_FOLDERS.intersection(folders) if _is_corpus(folder) else set()
        for results in self._results_folders:
            if not folder.is_relative_to(results):
                continue
            within = folder.relative_to(results)
            for name in folders + files:
                if _SHARED_OUTPUTS.fullmatch((within / name).as_posix()):
                    written.add(name)
            if within == Path("downloads"):  # Each folder of the download cache has a lock file.
                written |= {name for name in folders if _exists(folder / name / ".lock")}
        return written

    def _is_results(self, folder: Path, folders: list[str]) -> bool:
        """Return whether this folder, which has these subfolders, is the results folder of some run."""
        if folder.resolve() == self._results or _exists(folder / ".running/lock"):
            return True
        return any(_is_corpus(folder / name) for name in folders)


def _is_corpus(folder: Path) -> bool:
    """Return whether the folder holds one corpus's results."""
    return any(_exists(folder / marker.format(name=folder.name)) for marker in _CORPUS_MARKERS)


def _exists(path: Path) -> bool:
    try:
        return path.exists()
    except OSError:  # We may have no permission to enter the folder.
        return False
