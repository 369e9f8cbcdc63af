"""Stop a run before it replaces a "foreign" file: one that citelens did not write, or that a user edited.

The results folder holds a folder for each corpus, which belongs to citelens as a whole. Beside those lie the
report, logs, benchmarks and downloads. These files are recognised one by one by what they hold, so that
results can be moved or copied, and those of earlier versions can be rerun. A `name` here is a path relative
to the results folder.
"""

import hashlib
import json
import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import product
from pathlib import Path
from typing import Any

from citelens.errors import CitelensError
from citelens.io.atomic import atomic_write
from citelens.io.fingerprints import fingerprint

RECORD = ".citelens.json"  # This hidden file holds a corpus's origin, or the digests of the report's files.
REPORT = "report"  # This is the report's folder within the results.
_SNAKEMAKE_MARKER = ".snakemake_timestamp"  # Snakemake leaves this file in each folder that a job has made.
# Any of these paths shows that citelens made a corpus's folder.
_CORPUS_MARKERS = (
    RECORD,
    f"staged/{_SNAKEMAKE_MARKER}",
    f"generated/{_SNAKEMAKE_MARKER}",
    "crawl/papers.json",
    "kept/records.sqlite",
    "kept/cache",
    "corpus/mentions.parquet",
)
_TABLE_TITLE = r"(?:Citation forecasts|Co-citation, \w+ queries): "
# Each kind of file that citelens writes, by its folder and suffix, begins with its pattern. \Z allows it to
# be empty.
_BEGINNINGS = {
    ("logs", ".log"): r"\Z|\d{4}-\d\d-\d\d \d\d:\d\d:\d\d,\d{3} ",
    ("benchmarks", ".tsv"): r"\Z|s\th:m:s\t",
    ("texts", ".json"): r'\{\s*"source": .*"attempt": ',
    (REPORT, ".html"): r'\Z|\s*<!doctype html>.*<title>citelens: .*<link rel="icon" href="data:,">',
    (REPORT, ".csv"): r"\Z|corpus,synthetic,",
    (REPORT, ".md"): rf"\Z|## {_TABLE_TITLE}",
    (REPORT, ".tex"): (
        rf"\Z|{_TABLE_TITLE}|"
        rf"\\begin\{{table\*\}}\n\\centering\\footnotesize\n.*\\caption\{{{_TABLE_TITLE}"
    ),
}
_WILDCARD = re.compile(r"\{(\w+)[^}]*\}")  # This matches Snakemake's {name} and {name,regex}.


def read_record(folder: Path) -> dict[str, Any]:
    """Return what citelens has recorded about a folder. A damaged record counts as none."""
    try:
        record = json.loads((folder / RECORD).read_bytes())
    except (OSError, ValueError):
        return {}
    return record if isinstance(record, dict) else {}


def write_record(folder: Path, record: Mapping[str, Any]) -> None:
    """Replace the folder's hidden record."""
    with atomic_write(folder / RECORD) as file:
        file.write(json.dumps(record, indent=1).encode())


def record_report(results: Path, names: Iterable[str]) -> None:
    """Record the digests of those outputs that are the report, since people edit its files in place."""
    files = [results / name for name in names if Path(name).parts[0] == REPORT]
    if files:
        write_record(results / REPORT, {file.name: _digest(file) for file in files if file.exists()})


def forget_report(results: Path, names: Iterable[str]) -> None:
    """Drop the report's digests if these outputs are about to replace it."""
    if any(Path(name).parts[0] == REPORT for name in names):
        (results / REPORT / RECORD).unlink(missing_ok=True)


def _digest(path: Path) -> str:
    """Return a digest of a file's bytes, or of the names and bytes of a folder's visible files."""
    if path.is_dir():
        return fingerprint({file.name: _digest(file) for file in sorted(path.glob("[!.]*"))})
    return hashlib.sha256(path.read_bytes()).hexdigest()


def is_foreign(results: Path, name: str) -> bool:
    """Return whether something that citelens did not write is at this path outside the corpora's folders."""
    path = results / name
    folder = Path(name).parts[0]
    if not path.exists():
        return path.is_symlink()
    if folder == REPORT and (digest := read_record(path.parent).get(path.name)):
        return digest != _digest(path)
    if path.is_dir():
        return not (path / _SNAKEMAKE_MARKER).exists() and _holds_files(path)
    if folder == "texts" and path.suffix == ".txt":  # A download is known by the crawl report beside it.
        crawl_report = Path(name).with_suffix(".json")
        return not (results / crawl_report).exists() or is_foreign(results, str(crawl_report))
    if beginning := _BEGINNINGS.get((folder, path.suffix)):
        with path.open(encoding="utf-8", errors="replace") as file:
            return not re.match(beginning, file.read(2**16), re.DOTALL)
    return True


def _holds_files(folder: Path) -> bool:
    """Return whether there is any file but hidden ones, at any depth of the folder."""
    return any(not path.is_dir() and not path.name.startswith(".") for path in folder.rglob("*"))


def _is_foreign_corpus(folder: Path) -> bool:
    """Return whether something that citelens did not make is where a corpus's folder should go."""
    if not folder.is_dir():
        return folder.exists() or folder.is_symlink()
    return not any((folder / name).exists() for name in _CORPUS_MARKERS) and _holds_files(folder)


def matching_paths(
    results: Path, patterns: Iterable[str], values: Mapping[str, Iterable[str]]
) -> Iterator[str]:
    """Yield the paths that Snakemake's output patterns lead to, relative to the results.

    Each wildcard takes all of its `values`. One that has none matches any existing name.
    """
    for pattern in patterns:
        names = list(dict.fromkeys(_WILDCARD.findall(pattern)))
        for chosen in product(*(values.get(name, ["*"]) for name in names)):
            filled = _WILDCARD.sub(r"{\1}", pattern).format_map(dict(zip(names, chosen, strict=True)))
            if "*" in filled:
                yield from (str(path.relative_to(results)) for path in results.glob(filled))
            else:
                yield filled
            # A file that stands where a folder is needed is in the way too.
            yield from (str(parent) for parent in Path(filled).parents if (results / parent).is_file())


def refuse_foreign_files(results: Path, corpora: Iterable[str], names: Iterable[str]) -> None:
    """Raise if anything foreign is in the place of these corpora's folders, or at these other paths."""
    foreign = [name for name in corpora if _is_foreign_corpus(results / name)]
    foreign += sorted({name for name in names if is_foreign(results, name)})
    if foreign:
        listed = "".join(f"\n  {results.resolve() / name}" for name in foreign)
        raise CitelensError(
            f"The run would write over what citelens did not write, or what was edited since:{listed}\n"
            "Nothing was changed. Move or rename these, or choose another --out (`results` in a config)."
        )
