"""Read OpenAlex's works as JSON. Its CSV files are read as tables, and its RIS files as RIS."""

from collections.abc import Iterator, Mapping

from citelens.parsing.exports.fields import paper_fields
from citelens.parsing.exports.json_entries import Item, json_entries, text_in
from citelens.parsing.exports.references import listed_references
from citelens.parsing.exports.source import Entry, ExportFile, Fields
from citelens.text.dates import entry_date, entry_day, without_placeholder


def read_openalex(file: ExportFile) -> Iterator[Entry]:
    """Yield the works of an API page, a list, or a file of JSON lines."""
    return json_entries(file, work_fields)


def work_fields(work: Item) -> Fields:
    """Return the record's fields for one work."""
    published = without_placeholder(text_in(work, "publication_date"))
    locations = [work.get("primary_location"), *(work.get("locations") or [])]
    return paper_fields(
        title=text_in(work, "title") or text_in(work, "display_name"),
        authors=[
            text_in(authorship, "author", "display_name") or text_in(authorship, "raw_author_name")
            for authorship in work.get("authorships") or []
        ],
        date=entry_date(published, text_in(work, "publication_year")),
        abstract=text_in(work, "abstract") or inverted_abstract(work.get("abstract_inverted_index") or {}),
        doi=text_in(work, "doi") or text_in(work, "ids", "doi"),
        links=[
            text_in(work, "id"),
            text_in(work, "ids", "pmid"),
            *(url for place in locations if "arxiv.org" in (url := text_in(place, "landing_page_url"))),
        ],
        venue=text_in(work, "primary_location", "source", "display_name")
        or text_in(work, "primary_location", "raw_source_name")
        or text_in(work, "host_venue", "display_name"),
        volume=text_in(work, "biblio", "volume"),
        pages=text_in(work, "biblio", "first_page"),
        kind=text_in(work, "type"),
        keywords=[text_in(word, "display_name") for word in work.get("keywords") or []],
        cited_by=work.get("cited_by_count"),
        cited_by_date=entry_day(text_in(work, "updated_date")),
        cited_by_year=[
            {"year": counted["year"], "count": counted["cited_by_count"]}
            for counted in sorted(work.get("counts_by_year") or [], key=lambda counted: counted["year"])
        ],
        reference_count=work.get("referenced_works_count") or None,  # It is 0 where they are unknown.
        references=listed_references(" ".join(work.get("referenced_works") or [])),
    )


def inverted_abstract(positions: Mapping[str, list[int]]) -> str:
    """Return the abstract that OpenAlex gives as the positions of each of its words."""
    words = {position: word for word, places in positions.items() for position in places}
    return " ".join(words[position] for position in sorted(words))
