"""Record where each corpus came from, so that another source of the same name does not replace its results.

A corpus is named after its folder, so two different folders called "papers" would otherwise write to the same
place. A folder that was only moved or copied is recognised, and may keep its results.
"""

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

SAMPLE_FILES = 16  # A folder is recognised by at most this many of its files.
SAMPLE_BYTES = 2**16  # Only this much of the beginning of each is read.
# An origin's `kind` is "folder", "crawl" or "synthetic". A folder's also has its path as `folder`, the number
# of its `files`, and a `sample` that maps some files' relative paths to their digests, or to None if unknown.
Origin = dict[str, Any]
_KIND_NAMES = {"synthetic": "the synthetic demo", "crawl": "a crawl"}


def origin_of(source: Source, files: list[Path]) -> Origin:
    """Return the origin of a corpus's source. `files` are its papers, if it is a folder."""
    if source.folder:
        return _folder_origin(source.folder, files)
    return {"kind": "synthetic" if source.synthetic else "crawl"}


def _folder_origin(folder: Path, files: list[Path]) -> Origin:
    """Describe a folder by its path, and by a sample of its files that identifies it after a move."""
    sample = {path_as_text(file.relative_to(folder)): _digest(file) for file in _even_sample(files)}
    return {"kind": "folder", "folder": str(folder), "files": len(files), "sample": sample}


def _even_sample(values: list[Any]) -> list[Any]:
    """Return at most SAMPLE_FILES values, evenly spaced."""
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
    if not earlier:
        return
    if earlier.get("kind") == origin["kind"] and _is_same_folder(earlier, origin):
        return
    raise CitelensError(
        f"{corpus.resolve()} holds the results of {_describe(earlier)}, and those of {_describe(origin)} "
        "would replace them. Nothing was changed.\n"
        "To keep both, choose another --out (`results` in a config). If it is the same source after a move, "
        "or is meant to replace the other, run once with `--config replace_corpus=true` "
        "(for `citelens run`, after `--`)."
    )


def _describe(origin: Origin) -> str:
    """Return the words for an origin in a message."""
    return origin.get("folder") or _KIND_NAMES.get(origin.get("kind", ""), "another folder")


def _is_same_folder(earlier: Origin, origin: Origin) -> bool:
    """Return whether two origins of one kind are the same folder, perhaps moved or copied.

    A moved folder must still hold most of the sampled files. Origins that are not folders always match.
    """
    if origin["kind"] != "folder" or earlier.get("folder") == origin["folder"]:
        return True
    folder = Path(origin["folder"])
    sample = earlier.get("sample", {})
    n_matching = sum(
        _digest(folder / name) == digest if digest else (folder / name).exists()
        for name, digest in sample.items()
    )
    if earlier.get("folder") and Path(earlier["folder"]).is_dir():
        # The earlier folder was not moved, so this one must be a whole copy of it.
        return n_matching == len(sample) and origin["files"] >= earlier.get("files", 0)
    return 2 * n_matching > len(sample)


def _unrecorded_origin(corpus: Path) -> Origin:
    """Work out the origin of results that an earlier version wrote without a record, or return {}."""
    if (corpus / "generated").is_dir():
        return {"kind": "synthetic"}
    if (corpus / "crawl/papers").is_dir():
        return {"kind": "crawl"}
    folder = _folder_in_snakemake_records(corpus)
    if folder and Path(folder).is_dir():
        return _folder_origin(Path(folder), list_folder(Path(folder), corpus.parent).papers)

    # The folder is gone or unknown, but the table of papers still names its files.
    import pyarrow.parquet as pq  # It is slow to load, and needed at most once for any results.

    try:
        places = pq.read_table(corpus / "corpus/papers.parquet", columns=["file"])["file"].to_pylist()
    except (OSError, ValueError):
        return {}
    names = sorted({re.sub(r":\d+$", "", place) for place in places})  # A place may end in a line number.
    return {"kind": "folder", "folder": folder, "sample": dict.fromkeys(_even_sample(names))}


def _folder_in_snakemake_records(corpus: Path) -> str | None:
    """Return the folder of papers that Snakemake recorded among the params of the corpus's parsing job."""
    folder = None
    # `citelens run` starts Snakemake within the results, and plain Snakemake starts where the user is.
    for directory, output in ((corpus.parent, Path(corpus.name)), (Path(), corpus)):
        record_name = urlsafe_b64encode(bytes(output / "staged")).decode()
        with suppress(OSError, ValueError, LookupError, SyntaxError, TypeError):
            params = json.loads((directory / ".snakemake/metadata" / record_name).read_bytes())["params"]
            values = map(literal_eval, params)
            paths = [value for value in values if isinstance(value, str) and Path(value).is_absolute()]
            folder = next((path for path in paths if path != str(corpus.parent)), None)
    return folder
