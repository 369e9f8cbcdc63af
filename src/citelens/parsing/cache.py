"""Parse each file once: records are kept until the file or the readers change."""

import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from citelens.config.parsing import PdfLibrary
from citelens.errors import CitelensError
from citelens.io.costs import Cost, Stopwatch, ledger, total
from citelens.io.fingerprints import code_stamp, file_fingerprint
from citelens.io.progress import log, track
from citelens.parsing.jsonl import ParseResult
from citelens.parsing.workers import parse_files

COMMIT_EVERY = 100


def parse_new_files(
    files: dict[str, Path], cache: Path, pdf_library: PdfLibrary, workers: int
) -> Iterator[ParseResult]:
    """Every file's outcome, parsing only those that the cache lacks."""
    readers = code_stamp(parse_files.__module__)
    stamps = {name: f"{readers} {pdf_library} {file_fingerprint([path])}" for name, path in files.items()}
    cache.parent.mkdir(parents=True, exist_ok=True)
    try:
        with closing(sqlite3.connect(cache)) as store:
            store.execute("create table if not exists parsed (name text primary key, stamp, fault, record)")
            store.execute("create table if not exists costs (name text primary key, seconds, cpu, peak_mb)")
            stored = dict(store.execute("select name, stamp from parsed"))
            removed = [(name,) for name in stored.keys() - files.keys()]
            store.executemany("delete from parsed where name = ?", removed)
            store.executemany("delete from costs where name = ?", removed)
            costs = {name: Cost(*cost) for name, *cost in store.execute("select * from costs")}
            reused = {name: cost for name, cost in costs.items() if stored.get(name) == stamps[name]}
            ledger.reused[str(cache)] = total(reused.values())
            new = [(name, path) for name, path in files.items() if name not in reused]
            log.info("parsing %d of %d files", len(new), len(files))
            stopwatch, batch = Stopwatch(workers=True), []
            outcomes = track(parse_files(new, pdf_library, workers), "files parsed", len(new))
            for done, found in enumerate(outcomes, 1):
                row = (
                    found.place,
                    stamps[found.place] * found.lasting,
                    found.error,
                    zlib.compress(found.record, 1),
                )
                store.execute("replace into parsed values (?, ?, ?, ?)", row)
                batch.append(found.place)
                if done % COMMIT_EVERY == 0 or done == len(new):
                    share = stopwatch.lap().share(
                        len(batch)
                    )  # the workers overlap, so no file is timed alone
                    store.executemany("replace into costs values (?, ?, ?, ?)", [(n, *share) for n in batch])
                    store.commit()
                    batch.clear()
            store.commit()
            for name, fault, record in store.execute("select name, fault, record from parsed order by name"):
                yield ParseResult(name, zlib.decompress(record), fault)
    except (sqlite3.DatabaseError, zlib.error) as error:
        raise CitelensError(f"{cache} cannot be used ({error}). Free disk space, or delete it.") from None
