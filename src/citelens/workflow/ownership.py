"""Stop a run before it replaces a file that citelens did not write.

A corpus's folder belongs to citelens as a whole. The files beside it are recognised one by one by what they
hold, so that results can be moved or copied, and those of earlier versions can be rerun.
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

RECORD = ".citelens.json"
REPORT = "report"
_FINISHED_FOLDER = ".snakemake_timestamp"  # Snakemake leaves it in each folder that a job has made
_IN_A_CORPUS = (
    *(RECORD, f"staged/{_FINISHED_FOLDER}", f"generated/{_FINISHED_FOLDER}", "crawl/papers.json"),
    *("kept/records.sqlite", "kept/cache", "corpus/mentions.parquet"),
)
# How each kind of file that citelens writes begins, by its folder and its ending.
_TITLE = r"(?:Citation forecasts|Co-citation, \w+ queries): "
_BEGINNINGS = {
    ("logs", ".log"): r"\Z|\d{4}-\d\d-\d\d \d\d:\d\d:\d\d,\d{3} ",
    ("benchmarks", ".tsv"): r"\Z|s\th:m:s\t",
    ("texts", ".json"): r'\{\s*"source": .*"attempt": ',
    (REPORT, ".html"): r'\Z|\s*<!doctype html>.*<title>citelens: .*<link rel="icon" href="data:,">',
    (REPORT, ".csv"): r"\Z|corpus,synthetic,",
    (REPORT, ".md"): rf"\Z|## {_TITLE}",
    (REPORT, ".tex"): rf"\Z|{_TITLE}|\\begin\{{table\*\}}\n\\centering\\footnotesize\n.*\\caption\{{{_TITLE}",
}
_WILDCARD = re.compile(r"\{(\w+)[^}]*\}")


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
        write_record(results / REPORT, {file.name: _digest(file) for file in files if file.is_file()})


def forget_report(results: Path, names: Iterable[str]) -> None:
    """Drop the report's digests if these outputs are about to replace it."""
    if any(Path(name).parts[0] == REPORT for name in names):
        (results / REPORT / RECORD).unlink(missing_ok=True)


def _digest(file: Path) -> str:
    return hashlib.sha256(file.read_bytes()).hexdigest()


def is_foreign(results: Path, name: str) -> bool:
    """Tell whether something that citelens did not write is at this path, outside the corpora's folders."""
    path, folder = results / name, Path(name).parts[0]
    if not path.exists():
        return path.is_symlink()
    if path.is_dir():
        return not (path / _FINISHED_FOLDER).exists() and _holds_files(path)
    if folder == REPORT and (digest := read_record(path.parent).get(path.name)):
        return digest != _digest(path)
    if folder == "texts" and path.suffix == ".txt":  # a download, which its tally vouches for
        tally = Path(name).with_suffix(".json")
        return not (results / tally).exists() or is_foreign(results, str(tally))
    if beginning := _BEGINNINGS.get((folder, path.suffix)):
        with path.open(encoding="utf-8", errors="replace") as file:
            return not re.match(beginning, file.read(2**16), re.DOTALL)
    return True


def _holds_files(folder: Path) -> bool:
    return any(not path.is_dir() and not path.name.startswith(".") for path in folder.rglob("*"))


def _is_foreign_corpus(folder: Path) -> bool:
    if not folder.is_dir():
        return folder.exists() or folder.is_symlink()
    return not any((folder / name).exists() for name in _IN_A_CORPUS) and _holds_files(folder)


def matching_paths(
    results: Path, patterns: Iterable[str], values: Mapping[str, Iterable[str]]
) -> Iterator[str]:
    """Yield the paths that the patterns lead to. A wildcard without `values` matches any existing name."""
    for pattern in patterns:
        names = list(dict.fromkeys(_WILDCARD.findall(pattern)))
        for chosen in product(*(values.get(name, ["*"]) for name in names)):
            filled = _WILDCARD.sub(r"{\1}", pattern).format_map(dict(zip(names, chosen, strict=True)))
            if "*" in filled:
                yield from (str(path.relative_to(results)) for path in results.glob(filled))
            else:
                yield filled
            yield from (str(parent) for parent in Path(filled).parents if (results / parent).is_file())


def refuse_foreign_files(results: Path, corpora: Iterable[str], names: Iterable[str]) -> None:
    """Raise unless citelens wrote all that is in the corpora's folders' places, and at these other paths."""
    foreign = [name for name in corpora if _is_foreign_corpus(results / name)]
    foreign += sorted({name for name in names if is_foreign(results, name)})
    if foreign:
        listed = "".join(f"\n  {results.resolve() / name}" for name in foreign)
        raise CitelensError(
            f"The run would write over what citelens did not write, or what was edited since:{listed}\n"
            "Nothing was changed. Move or rename these, or choose another --out (`results` in a config)."
        )
