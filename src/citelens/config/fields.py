"""Define a followed field: a corpus of abstracts, authors, references and citation totals from web services.

A field is named as "arxiv:cs.CL,cs.IR", "biorxiv:neuroscience" or "openalex:WORDS". In place of words,
OpenAlex's ids of topics or of journals may be given.
"""

import re
from typing import Annotated, Self

from pydantic import AfterValidator, Field, NonNegativeFloat, NonNegativeInt, model_validator

from citelens.config.base import Month, Settings
from citelens.config.crawl import CitationService

ARXIV_CATEGORY = r"[a-z-]+(\.[A-Za-z-]+)?"  # Examples are "cs.CL" and "hep-th".
MAX_FIELD_CHARS = 500
_EXAMPLES = "arxiv:cs.CL,cs.IR, biorxiv:neuroscience, openalex:WORDS, or openalex:T10017 for a topic"


def normalize_field(field: str) -> str:
    """Return the one spelling of a field's name, or raise a ValueError that says how to write it."""
    catalogue, _, query = (part.strip() for part in field.partition(":"))
    catalogue = catalogue.lower()
    if catalogue not in ("arxiv", "biorxiv", "openalex") or not re.search(r"\w", query):
        raise ValueError(f"'{field}' is no field. Write it as {_EXAMPLES}")
    if len(field) > MAX_FIELD_CHARS:
        raise ValueError(f"A field's name may have {MAX_FIELD_CHARS} characters. Shorten it")
    items = list(filter(None, re.split(r"[,\s]+", query)))
    if catalogue == "arxiv":
        return f"arxiv:{','.join(sorted(set(map(_arxiv_category, items))))}"
    if catalogue == "biorxiv":
        categories = {" ".join(re.findall(r"[^\W_]+", name.lower())) for name in query.split(",")}
        return f"biorxiv:{','.join(sorted(categories - {''}))}"
    ids = [re.fullmatch(r"(?i)(?:https?://openalex\.org/(?:\w+/)?)?([ST]\d{4,})", item) for item in items]
    if not all(ids):
        return f"openalex:{' '.join(query.split())}"
    names = sorted({match[1].upper() for match in ids if match})
    if len({name[0] for name in names}) > 1:
        raise ValueError("Give the ids of topics or those of journals, and not both in one field")
    return f"openalex:{','.join(names)}"


def _arxiv_category(typed: str) -> str:
    """Return a category in arXiv's case, in which a subject of two letters is in capitals."""
    archive, dot, subject = typed.lower().partition(".")
    category = archive + dot + (subject.upper() if len(subject) == 2 else subject)
    if not re.fullmatch(ARXIV_CATEGORY, category):
        raise ValueError(f"'{typed}' is no category of arXiv. Write it as in cs.CL or hep-th")
    return category


class Followed(Settings):
    """A field that is followed. `citelens follow` and `citelens update` write these settings."""

    field: Annotated[str, AfterValidator(normalize_field)]
    since: Month  # This is the first month of the papers. There is no last.
    service: CitationService = "openalex"  # It gives the citation totals, references and author ids.
    full_text: bool = False
    keep_texts: bool = True  # If false, each PDF of a full text is deleted once it has been parsed.
    # Of the papers whose references the service lacks, so many of the newest get them from their PDFs.
    reference_pdfs: NonNegativeInt = 500
    # New papers are asked for unless that has been done since this Unix time, so raising it is an update.
    listed_since: NonNegativeFloat = 0
    counted_since: NonNegativeFloat = 0  # Citation totals from before this Unix time are fetched again.
    # With this, only so many of the newest papers are fetched, for a first index.
    newest: int | None = Field(default=None, ge=1)

    @model_validator(mode="after")
    def _require_openalex_outside_arxiv(self) -> Self:
        if self.service != "openalex" and self.catalogue != "arxiv":
            raise ValueError("service: only a field of arXiv can take its citations from Semantic Scholar")
        return self

    @property
    def catalogue(self) -> str:
        """Return the part of the field's name before the colon: "arxiv", "biorxiv" or "openalex"."""
        return self.field.partition(":")[0]

    @property
    def query(self) -> str:
        """Return the part after the colon: words, or categories or ids with commas between them."""
        return self.field.partition(":")[2]
