"""Recognise what citelens wrote inside a folder of papers, so that only the user's files there are read."""

import re
from pathlib import Path

_CORPUS_FOLDERS = {"generated", "crawl", "staged", "corpus", "forecast", "eccp", "current", "index", "kept"}
_CORPUS_SIGNS = (
    "staged/papers.parquet",
    "corpus/papers.parquet",
    "kept/records.sqlite",
    "kept/cache",
    "crawl/papers.json",
    "../logs/{name}/read_papers.log",
    "../logs/{name}/fetch_papers.log",
    "../logs/{name}/generate_demo.log",
)
# What stands beside the corpora, by its path within the results.
_SHARED_OUTPUTS = re.compile(
    r"report/(?:index\.html|curves\.csv|(?:forecast|eccp)\.(?:csv|md|tex))"
    r"|logs/.+\.log"
    r"|benchmarks/.+\.(?:tsv|json)"
    r"|checkpoints/[^/]+/[^/]+\.(?:json|safetensors|bin|model|txt|jinja)"
    r"|texts/(?:wikipedia|nlm|teufel|clscisumm|scicite)(?:\.json|\.txt)?"
)


class OutputFinder:
    """Tells citelens's outputs during a walk that enters each folder before the folders within it."""

    def __init__(self, results: Path | None) -> None:
        self._results = results.resolve() if results else None
        self._roots: list[Path] = []

    def written_in(self, folder: Path, folders: list[str], files: list[str]) -> set[str]:
        """Return the names of those folders and files in this folder that citelens wrote."""
        if self._is_results(folder, folders):
            self._roots.append(folder)
        written = _CORPUS_FOLDERS.intersection(folders) if _is_corpus(folder) else set()
        for root in self._roots:
            if not folder.is_relative_to(root):
                continue
            within = folder.relative_to(root)
            written |= {n for n in folders + files if _SHARED_OUTPUTS.fullmatch((within / n).as_posix())}
            if within == Path("downloads"):
                written |= {name for name in folders if _exists(folder / name / ".lock")}
        return written

    def _is_results(self, folder: Path, folders: list[str]) -> bool:
        if folder.resolve() == self._results or _exists(folder / ".running/lock"):
            return True
        return any(_is_corpus(folder / name) for name in folders)


def _is_corpus(folder: Path) -> bool:
    return any(_exists(folder / sign.format(name=folder.name)) for sign in _CORPUS_SIGNS)


def _exists(path: Path) -> bool:
    try:
        return path.exists()
    except OSError:  # as in a folder that may not be entered
        return False
