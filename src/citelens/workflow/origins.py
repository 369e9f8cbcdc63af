"""Record where each corpus came from, so that another source of the same name does not replace its results.

A corpus is named after its folder, so two different folders called "papers" would otherwise write to the same
place. A source that was only moved or copied is recognised, and may keep its results. Sources may be added to
a corpus, since that loses nothing.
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
from citelens.corpus.source_files import list_sources
from citelens.errors import CitelensError
from citelens.io.files import path_as_text
from citelens.parsing.folder import list_folder
from citelens.workflow.ownership import read_record

SAMPLE_FILES = 16  # A folder is recognised by at most this many of its files.
SAMPLE_BYTES = 2**16  # Only this much of the beginning of each is read.
# An origin's `kind` is "folder", "sources", "field", "crawl" or "synthetic". A folder's also has its path as
# `folder`, the number of its `files`, and a `sample` that maps some files' relative paths to their digests,
# or to None if unknown. That of several sources lists such an origin for each, in which a file is its own
# only sample. A followed field's has its name as `field`. These three have the corpus's other `settings`,
# where those are not the defaults.
Origin = dict[str, Any]
_KIND_NAMES = {"synthetic": "the synthetic demo", "crawl": "a crawl"}


def origin_of(source: Source, files: list[Path]) -> Origin:
    """Return the origin of a corpus's source. `files` are its papers, if they are the user's."""
    settings = source.model_dump(mode="json", exclude={"folder", "sources"}, exclude_defaults=True)
    if source.follow:
        return {"kind": "field", "field": source.follow.field, "settings": settings}
    if not source.paths:
        return {"kind": "synthetic" if source.synthetic else "crawl"}
    if source.folder:
        return _folder_origin(source.folder, files) | {"settings": settings}
    parts = [
        _folder_origin(
            path, [file for file in files if file.is_relative_to(path)] if path.is_dir() else [path]
        )
        for path in source.paths
    ]
    return {"kind": "sources", "sources": parts, "settings": settings}


def stored_origin(corpus: Path) -> Origin:
    """Return the origin of the results in a corpus's folder, or {} if there are none or it is unknown."""
    if not any(path.is_file() for part in ("corpus", "current") for path in (corpus / part).glob("*")):
        return {}
    return read_record(corpus) or _unrecorded_origin(corpus)


def parts_of(origin: Origin) -> list[Origin]:
    """Return the origin of each of the user's folders and files. A crawl and the demo have none."""
    return [origin] if origin.get("kind") == "folder" else origin.get("sources", [])


def is_among(earlier: Origin, paths: list[Path]) -> bool:
    """Return whether an earlier folder or file is one of the paths or lies in one, perhaps after a move."""
    old = Path(earlier["folder"]) if earlier.get("folder") else None
    if old and any(old == path or (old.is_relative_to(path) and old.exists()) for path in paths):
        return True
    return any(_is_moved_or_copied(earlier, path) for path in paths)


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
    earlier = stored_origin(corpus)
    if not earlier:
        return
    paths = [Path(part["folder"]) for part in parts_of(origin)]
    if parts_of(earlier):
        if all(is_among(part, paths) for part in parts_of(earlier)):
            return
    elif (earlier.get("kind"), earlier.get("field")) == (origin["kind"], origin.get("field")):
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
    paths = ", ".join(filter(None, (part.get("folder") for part in parts_of(origin))))
    return paths or origin.get("field") or _KIND_NAMES.get(origin.get("kind", ""), "another folder")


def _is_moved_or_copied(earlier: Origin, folder: Path) -> bool:
    """Return whether an earlier source is now at this path. It must still hold most of the sampled files."""
    if earlier.get("folder") and Path(earlier["folder"]).is_file():
        return False
    sample = earlier.get("sample", {})
    n_matching = sum(
        _digest(folder / name) == digest if digest else (folder / name).exists()
        for name, digest in sample.items()
    )
    if earlier.get("folder") and Path(earlier["folder"]).is_dir():
        # The earlier folder was not moved, so this one must be a whole copy of it.
        return n_matching == len(sample) and len(list_sources(folder)) >= earlier.get("files", 0)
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
            values = [value[0] if isinstance(value, list) else value for value in map(literal_eval, params)]
            paths = [value for value in values if isinstance(value, str) and Path(value).is_absolute()]
            folder = next((path for path in paths if path != str(corpus.parent)), None)
    return folder
