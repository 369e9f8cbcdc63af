"""Parse each file once: records are kept until the file or the readers change."""

import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from citelens.config.parsing import PdfLibrary
from citelens.errors import CitelensError
from citelens.parsing.jsonl import Outcome
from citelens.parsing.workers import parse_files
from citelens.progress import log, track
from citelens.sources.folder import fingerprint
from citelens.stamps import code_stamp

COMMIT_EVERY = 100


def parse_new_files(
    files: dict[str, Path], cache: Path, pdf_library: PdfLibrary, workers: int
) -> Iterator[Outcome]:
    """Every file's outcome, parsing only those that the cache lacks."""
    readers = code_stamp(parse_files.__module__)
    stamps = {name: f"{readers} {pdf_library} {fingerprint([path])}" for name, path in files.items()}
    cache.parent.mkdir(parents=True, exist_ok=True)
    try:
        with closing(sqlite3.connect(cache)) as store:
            store.execute("create table if not exists parsed (name text primary key, stamp, fault, record)")
            stored = dict(store.execute("select name, stamp from parsed"))
            store.executemany("delete from parsed where name = ?", zip(stored.keys() - files.keys()))
            new = [(name, path) for name, path in files.items() if stored.get(name) != stamps[name]]
            log.info("parsing %d of %d files", len(new), len(files))
            for done, found in enumerate(
                track(parse_files(new, pdf_library, workers), "files parsed", len(new))
            ):
                row = (
                    found.place,
                    stamps[found.place] * found.lasting,
                    found.fault,
                    zlib.compress(found.record, 1),
                )
                store.execute("replace into parsed values (?, ?, ?, ?)", row)
                if done % COMMIT_EVERY == 0:
                    store.commit()
            store.commit()
            for name, fault, record in store.execute("select name, fault, record from parsed order by name"):
                yield Outcome(name, zlib.decompress(record), fault)
    except (sqlite3.DatabaseError, zlib.error) as error:
        raise CitelensError(f"{cache} cannot be used ({error}). Free disk space, or delete it.") from None
