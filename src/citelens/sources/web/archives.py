"""Download a tar archive, and keep only the files that are wanted."""

import re
import shutil
import tarfile
import zlib
from pathlib import Path
from tempfile import TemporaryFile

from citelens.io.atomic import atomic_write
from citelens.io.progress import log
from citelens.sources.web.cache import Downloads, copy_body, keep, recall
from citelens.sources.web.client import Reply
from citelens.sources.web.errors import FailedError


def fetch_members(
    downloads: Downloads, service: str, path: str, pattern: str, name: str, since: float = 0
) -> tuple[list[Path], str | None]:
    """The members whose paths end in the pattern, and the commit if the archive is of a repository."""
    folder = downloads.folder / name

    def read(reply: Reply) -> tuple[list[str], str | None]:
        names = set()
        with TemporaryFile(dir=downloads.folder) as packed:
            copy_body(reply, packed)
            packed.seek(0)
            try:
                with tarfile.open(fileobj=packed, mode="r:gz") as archive:
                    for member in archive:
                        own = Path(member.name).name  # so no member can be written outside the folder
                        if member.isfile() and own[0] != "." and re.search(f"/{pattern}$", f"/{member.name}"):
                            with atomic_write(folder / own) as file:
                                shutil.copyfileobj(archive.extractfile(member), file)  # type: ignore[arg-type]
                            names.add(own)
            except (tarfile.TarError, EOFError, zlib.error) as error:
                raise FailedError(f"a damaged archive ({error})") from None
        if not names:
            raise FailedError("the archive lacks the expected files")
        return sorted(names), archive.pax_headers.get("comment")

    index = downloads.folder / f"{name}.json"
    kept = recall(index, since)
    if not kept or not all((folder / own).exists() for own in kept.value[0]):
        log.info("downloading the archive of %s", name)
        kept = keep(index, downloads.client(service).ask(path, read))
    return [folder / own for own in kept.value[0]], kept.value[1]
