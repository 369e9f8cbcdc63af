"""The paper record: one paper's metadata, sections and reference list, as pydantic models.

Every file reader produces this record, and nothing downstream depends on the format that it came from. Users
may also supply records as JSON lines. A record needs only an id and some text. Months are written as
"YYYY-MM".
"""

import re
from typing import Annotated, Any, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    model_validator,
)

from citelens.text import months
from citelens.text.titles import without_banner

Year = Annotated[int, Field(ge=1000, le=9000)]
Count = Annotated[int, Field(ge=0, le=10**8)]
_MONTH_OR_DAY = r"^\d{4}-(0[1-9]|1[0-2])(-(0[1-9]|[12]\d|3[01]))?$"  # "2019-08" or "2019-08-05"


def _refuse_float_id(value: Any) -> Any:
    """Refuse an id that was written as a decimal number, since 2004.10000 would be read as 2004.1."""
    if isinstance(value, float):
        raise ValueError("an id with a decimal point must be in quotes, or its last zeros are lost")
    return value


def _plausible_year(value: Any) -> int | None:
    """Return the year that the value begins with, or None.

    A reference's year is often noise ("2010a", "in press"), which should not invalidate the whole paper.
    """
    year = re.match(r"[12]\d{3}(?!\d)", str(value))
    return int(year[0]) if year else None


class RecordModel(BaseModel):
    """The base of the record's models. It accepts numbers as strings, and treats null as a missing field."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _null_is_absent(cls, given: Any) -> Any:
        return {k: v for k, v in given.items() if v is not None} if isinstance(given, dict) else given


class Paragraph(BaseModel):
    """A paragraph's text, with the spans of its citation markers, such as "[3]" or "Okoro (2010)"."""

    model_config = RecordModel.model_config

    text: str
    # Each is (start, end, key): text[start:end] cites the reference with that key, or an unknown one if None.
    cites: list[tuple[int, int, str | None]] = []
    aside: bool = False  # An aside is a caption, table or footnote, which is stored only for its citations.

    @model_validator(mode="after")
    def _markers_inside_text(self) -> Self:
        for start, end, _ in self.cites:
            if not 0 <= start <= end <= len(self.text):
                raise ValueError(f"the marker at {start}..{end} lies outside its paragraph")
        return self


class Section(RecordModel):
    """A heading and the paragraphs under it. Subsections follow as further items of a flat list."""

    heading: str = ""
    number: str | None = None  # as printed, such as "2.1" or "A"
    level: int | None = Field(default=None, ge=1, le=100)  # 1 at the top; None if the number must tell
    appendix: bool = False
    paragraphs: list[Paragraph] = []


class Reference(RecordModel):
    """One entry of a paper's reference list. Citation markers point to it by its `key`."""

    key: str | None = None
    title: str = ""
    authors: list[str] = []
    year: Annotated[int | None, BeforeValidator(_plausible_year)] = None
    suffix: str | None = Field(default=None, exclude=True)  # the b of 2010b
    arxiv: str | None = None
    doi: str | None = None
    ids: list[str] = []  # its ids in databases, as for a paper
    venue: str | None = None  # the journal or the proceedings, as the entry writes it
    volume: str | None = None
    page: str | None = None  # the first page, or the article's number
    text: str | None = None  # the entry as printed, where the fields were read from it


class YearCount(RecordModel):
    """The citations that a paper received in one calendar year."""

    year: Year
    count: Count


class Paper(RecordModel):
    """One paper, as it was read from a file. `month` and `year` tell when its first version appeared."""

    id: Annotated[
        str, StringConstraints(strip_whitespace=True, min_length=1), BeforeValidator(_refuse_float_id)
    ]
    month: str | None = Field(default=None, pattern=months.PATTERN)
    year: Year | None = None
    version: int | None = Field(default=None, ge=0, le=10_000)
    version_month: str | None = Field(default=None, pattern=months.PATTERN)  # when this text appeared
    title: Annotated[str, AfterValidator(without_banner)] = ""
    authors: list[str] = []
    author_ids: list[str] = []  # each author's id in a database, such as "openalex:a123", or "" if unknown
    abstract: str = ""
    arxiv: str | None = None
    doi: str | None = None
    ids: list[str] = []  # its ids in databases, such as "pmid:123", "openalex:w123" or "wos:000123"
    venue: str | None = None  # the journal or the proceedings
    volume: str | None = None
    page: str | None = None  # the first page, or the article's number
    kind: str | None = None  # the document's type in lower case, such as "article", "review" or "book"
    keywords: list[str] = []
    collections: list[str] = []  # the collections of a reference manager that hold it
    attachments: list[str] = []  # the paths of the files that hold its text, if it is a library's entry
    cited_by: Count | None = None  # its citations worldwide, as a database counted them
    cited_by_date: str | None = Field(default=None, pattern=_MONTH_OR_DAY)  # when they were counted
    cited_by_year: list[YearCount] = []  # the same citations by calendar year, if the database gives them
    format: str | None = None  # The readers set "pdf", "html", "xml", "text", "latex", "docx" or "export".
    sections: list[Section] = []
    references: list[Reference] = []  # An empty list means that they are unknown.
    references_incomplete: bool = False  # whether the text cites far more entries than were found
    reference_count: Count | None = None  # as a database states it, also where it does not list them

    @model_validator(mode="after")
    def _has_text(self) -> Self:
        body = (paragraph.text for section in self.sections for paragraph in section.paragraphs)
        if not any(text.strip() for text in (self.title, self.abstract, *body)):
            raise ValueError("the record has no text")
        return self
