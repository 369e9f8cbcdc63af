"""Download a gzipped tar archive, and extract only the wanted files into the download cache."""

import re
import shutil
import tarfile
import zlib
from pathlib import Path
from tempfile import TemporaryFile

from citelens.io.atomic import atomic_write
from citelens.io.progress import log
from citelens.sources.web.cache import Downloads, copy_body, read_entry, write_entry
from citelens.sources.web.client import Reply
from citelens.sources.web.errors import FailedError


def fetch_members(
    downloads: Downloads, service: str, path: str, pattern: str, name: str, since: float = 0
) -> tuple[list[Path], str | None]:
    """Return the files whose paths end in the regex `pattern`, and the archive's Git commit, if any.

    The archive is at `path` of the service, and its files go into the cache's folder `name`. It is downloaded
    again if a file is missing, or if it was downloaded before the Unix time `since`.
    """
    folder = downloads.folder / name

    def read(reply: Reply) -> tuple[list[str], str | None]:
        names = set()
        with TemporaryFile(dir=downloads.folder) as packed:
            copy_body(reply, packed)
            packed.seek(0)
            try:
                with tarfile.open(fileobj=packed, mode="r:gz") as archive:
                    for member in archive:
                        # Only the base name is used, so that no member can be written outside the folder.
                        base_name = Path(member.name).name
                        if not member.isfile() or base_name[0] == ".":
                            continue
                        if re.search(f"/{pattern}$", f"/{member.name}"):
                            with atomic_write(folder / base_name) as file:
                                shutil.copyfileobj(archive.extractfile(member), file)  # type: ignore[arg-type]
                            names.add(base_name)
            except (tarfile.TarError, EOFError, zlib.error) as error:
                raise FailedError(f"a damaged archive ({error})") from None
        if not names:
            raise FailedError("the archive lacks the expected files")
        return sorted(names), archive.pax_headers.get("comment")

    index = downloads.folder / f"{name}.json"
    if entry := read_entry(index, since):
        names, commit = entry.value
    if not entry or not all((folder / file).exists() for file in names):
        log.info("downloading the archive of %s", name)
        names, commit = write_entry(index, downloads.client(service).request(path, read)).value
    return [folder / file for file in names], commit
