"""A local folder of bioRxiv's MECA archives. Their names say nothing, so each is opened once and indexed."""

from pathlib import Path

from citelens.errors import CitelensError
from citelens.io.atomic import atomic_write
from citelens.io.fingerprints import file_fingerprint
from citelens.io.progress import log, track
from citelens.parsing.folder import list_folder
from citelens.parsing.limits import UnreadableError
from citelens.parsing.markup.documents import meca_article, read_xml
from citelens.sources.repositories.texts import Text, file_name
from citelens.sources.web.cache import Downloads, Ledger
from citelens.sources.web.errors import UnavailableError

ARCHIVES_AT_ONCE = 200


class Archives:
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
        index = Ledger(downloads.folder / "meca-index")
        new, found = [stamp for stamp in files if stamp not in index], {}
        for stamp in track(new, "archives indexed", len(new)):
            found[stamp] = _first_version(files[stamp])
            if len(found) == ARCHIVES_AT_ONCE or stamp == new[-1]:
                index.add(found)
                found = {}
        self._by_doi = {index[stamp].value: path for stamp, path in files.items()}

    def text(self, doi: str, month: str) -> Text:
        file = self._texts / month / file_name(doi, "xml")
        if not file.exists():
            if doi.lower() not in self._by_doi:
                raise UnavailableError("no readable archive holds its version 1")
            with self._by_doi[doi.lower()].open("rb") as archive, atomic_write(file) as copy:
                copy.write(meca_article(archive))
        return Text(file, "biorxiv meca", 1)


def _first_version(path: Path) -> str | None:
    """The DOI, if the archive says that it holds version 1."""
    try:
        with path.open("rb") as archive:
            fields = read_xml(meca_article(archive))
    except UnreadableError as error:
        log.info("%s is passed over: %s", path, error)
        return None
    return fields["doi"].lower() if fields.get("doi") and fields.get("version") == "1" else None
