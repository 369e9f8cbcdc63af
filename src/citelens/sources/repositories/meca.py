"""Take bioRxiv's full texts from a local folder of MECA archives, the zip files of its bulk download.

An archive's name does not tell which paper it holds, so each is opened once and its DOI is cached.
"""

from pathlib import Path

from citelens.errors import CitelensError
from citelens.io.atomic import atomic_write
from citelens.io.fingerprints import file_fingerprint
from citelens.io.progress import log, track
from citelens.parsing.folder import list_folder
from citelens.parsing.limits import UnreadableError
from citelens.parsing.markup.documents import meca_article, read_xml
from citelens.sources.repositories.texts import FullText, file_name
from citelens.sources.web.cache import BatchCache, Downloads
from citelens.sources.web.errors import UnavailableError

INDEX_BATCH_SIZE = 200  # The index is saved after this many archives.


class MecaArchives:
    """A folder of MECA archives, indexed by the DOIs of those that hold a paper's first version."""

    def __init__(self, downloads: Downloads, folder: Path) -> None:
        self._texts = downloads.folder / "meca"
        files = {
            file_fingerprint([path]): path
            for path in list_folder(folder).papers
            if path.suffix.lower() == ".meca"
        }
        if not files:
            raise CitelensError(
                f"biorxiv.meca: {folder} holds no .meca file. Name the folder of the archives."
            )
        index = BatchCache(downloads.folder / "meca-index")
        new = [fingerprint for fingerprint in files if fingerprint not in index]
        batch = {}
        for fingerprint in track(new, "archives indexed", len(new)):
            batch[fingerprint] = _doi_if_first_version(files[fingerprint])
            if len(batch) == INDEX_BATCH_SIZE or fingerprint == new[-1]:
                index.add(batch)
                batch = {}
        self._by_doi = {index[fingerprint].value: path for fingerprint, path in files.items()}

    def text(self, doi: str, month: str) -> FullText:
        """Return the paper's JATS XML, which is extracted into the cache's folder for its month."""
        file = self._texts / month / file_name(doi, "xml")
        if not file.exists():
            if doi.lower() not in self._by_doi:
                raise UnavailableError("no readable archive holds its version 1")
            with self._by_doi[doi.lower()].open("rb") as archive, atomic_write(file) as copy:
                copy.write(meca_article(archive))
        return FullText(file, "biorxiv meca", 1)


def _doi_if_first_version(path: Path) -> str | None:
    """Return the paper's DOI in lower case, if the archive says that it holds version 1."""
    try:
        with path.open("rb") as archive:
            fields = read_xml(meca_article(archive))
    except UnreadableError as error:
        log.info("%s is skipped: %s", path, error)
        return None
    return fields["doi"].lower() if fields.get("doi") and fields.get("version") == "1" else None
