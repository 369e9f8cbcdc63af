"""Record where each corpus came from, so that another source of the same name does not replace it."""

import hashlib
import json
import re
from ast import literal_eval
from base64 import urlsafe_b64encode
from contextlib import suppress
from pathlib import Path
from typing import Any

from citelens.config.corpora import Source
from citelens.errors import CitelensError
from citelens.io.files import path_as_text
from citelens.parsing.folder import list_folder
from citelens.workflow.ownership import read_record

SAMPLE_FILES = 16
SAMPLE_BYTES = 2**16
Origin = dict[str, Any]
_KINDS = {"synthetic": "the synthetic demo", "crawl": "a crawl"}


def origin_of(source: Source, files: list[Path]) -> Origin:
    """Describe a source. A folder is known by its path and, once moved, by a sample of its files."""
    if source.folder:
        return _folder_origin(source.folder, files)
    return {"kind": "synthetic" if source.synthetic else "crawl"}


def _folder_origin(folder: Path, files: list[Path]) -> Origin:
    sample = {path_as_text(file.relative_to(folder)): _digest(file) for file in _spread(files)}
    return {"kind": "folder", "folder": str(folder), "files": len(files), "sample": sample}


def _spread(values: list[Any]) -> list[Any]:
    return values[:: len(values) // SAMPLE_FILES + 1]


def _digest(file: Path) -> str | None:
    """Digest the file's beginning, which stays the same when records are appended to a large file."""
    with suppress(OSError):
        if file.is_file():
            with file.open("rb") as opened:
                return hashlib.sha256(opened.read(SAMPLE_BYTES)).hexdigest()[:16]
    return None


def refuse_other_origin(corpus: Path, origin: Origin) -> None:
    """Raise if the results in a corpus's folder were made from another source."""
    if not any(path.is_file() for part in ("corpus", "current") for path in (corpus / part).glob("*")):
        return
    earlier = read_record(corpus) or _unrecorded_origin(corpus)
    if not earlier or (earlier.get("kind") == origin["kind"] and _is_same_folder(earlier, origin)):
        return
    raise CitelensError(
        f"{corpus.resolve()} holds the results of {_format(earlier)}, and those of {_format(origin)} would "
        "replace them. Nothing was changed.\n"
        "To keep both, choose another --out (`results` in a config). If it is the same source after a move, "
        "or is meant to replace the other, run once with `--config replace_corpus=true` "
        "(for `citelens run`, after `--`)."
    )


def _format(origin: Origin) -> str:
    return origin.get("folder") or _KINDS.get(origin.get("kind", ""), "another folder")


def _is_same_folder(earlier: Origin, origin: Origin) -> bool:
    if origin["kind"] != "folder" or earlier.get("folder") == origin["folder"]:
        return True
    folder, sample = Path(origin["folder"]), earlier.get("sample", {})
    found = sum(
        _digest(folder / name) == digest if digest else (folder / name).exists()
        for name, digest in sample.items()
    )
    if earlier.get("folder") and Path(earlier["folder"]).is_dir():  # not moved, so it must be a whole copy
        return found == len(sample) and origin["files"] >= earlier.get("files", 0)
    return 2 * found > len(sample)


def _unrecorded_origin(corpus: Path) -> Origin:
    """Work out the source of an earlier version's results, from Snakemake's records and the tables."""
    if (corpus / "generated").is_dir():
        return {"kind": "synthetic"}
    if (corpus / "crawl/papers").is_dir():
        return {"kind": "crawl"}
    origin: Origin = {"kind": "folder"}
    # `citelens run` starts Snakemake within the results, and plain Snakemake starts where the user is.
    for directory, output in ((corpus.parent, Path(corpus.name)), (Path(), corpus)):
        name = urlsafe_b64encode(bytes(output / "staged")).decode()
        with suppress(OSError, ValueError, LookupError, SyntaxError, TypeError):
            params = json.loads((directory / ".snakemake/metadata" / name).read_bytes())["params"]
            paths = [text for text in map(literal_eval, params) if Path(text).is_absolute()]
            origin["folder"] = next(path for path in [*paths, None] if path != str(corpus.parent))
    if origin.get("folder") and (folder := Path(origin["folder"])).is_dir():
        return _folder_origin(folder, list_folder(folder, corpus.parent).papers)
    import pyarrow.parquet as pq  # slow to load, and needed at most once for any results

    try:
        places = pq.read_table(corpus / "corpus/papers.parquet", columns=["file"])["file"].to_pylist()
    except (OSError, ValueError):
        return {}
    names = sorted({re.sub(r":\d+$", "", place) for place in places})
    return origin | {"sample": dict.fromkeys(_spread(names))}
