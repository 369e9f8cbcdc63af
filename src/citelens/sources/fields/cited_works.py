"""Name the works that a field's papers cite most, of which OpenAlex's reference lists give only the ids.

With their titles, first authors and venues, these works meet the references of a draft, and a forecast's
reasons can name them. Their years are left out, since the ages of only some references would mislead.
"""

from collections import Counter
from collections.abc import Iterable

from citelens.parsing.exports.fields import clean_text
from citelens.parsing.exports.json_entries import Item, text_in
from citelens.sources.citations.openalex import id_from_url
from citelens.sources.fields.openalex import work_authors
from citelens.sources.fields.openalex_totals import batches, request_works
from citelens.sources.fields.store import FieldStore, Record
from citelens.sources.web.client import Client

MAX_WORKS = 6000  # These take 60 requests, once.
_KIND = "openalex cited works"  # Its answers are references, and are empty for a work that is gone.
_FIELDS = "id,cited_by_count,title,authorships,primary_location"
_PREFIX = "openalex:"


def most_cited(records: Iterable[Record]) -> list[str]:
    """Return the ids, such as "openalex:w123", of the works that the most records cite, and at least two."""
    counts = Counter(reference["ids"][0] for record in records for reference in record["references"])
    shared = sorted((-count, name) for name, count in counts.items() if count > 1)
    return [name for _, name in shared[:MAX_WORKS]]


def fetch_cited_works(client: Client, store: FieldStore, ids: list[str]) -> None:
    """Store the reference to each of these works that has none yet."""
    known = store.times(_KIND)
    for names in batches([name for name in ids if name not in known], "batches of cited works"):
        works = request_works(client, "openalex", [name.removeprefix(_PREFIX) for name in names], _FIELDS)
        found = {_PREFIX + id_from_url(work["id"]).lower(): _reference(work) for work in works}
        store.put(_KIND, {name: found.get(name, {}) for name in names})


def stored_references(store: FieldStore, ids: list[str]) -> dict[str, Record]:
    """Return the fields of the reference to each of these works, as far as they have come."""
    return {name: store.value(_KIND, name) for name in ids}


def _reference(work: Item) -> Record:
    return {
        "title": clean_text(text_in(work, "title")),
        "authors": [name for name, _ in work_authors(work)[:1]],
        "venue": clean_text(text_in(work, "primary_location", "source", "display_name")) or None,
    }
