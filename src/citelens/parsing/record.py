"""The paper record, which every reader produces."""

import re
from typing import Annotated, Any, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, StringConstraints, model_validator

from citelens.text import months

Year = Annotated[int, Field(ge=1000, le=9000)]


def _text_id(value: Any) -> Any:
    if isinstance(value, float):
        raise ValueError("an id with a decimal point must be in quotes, or its last zeros are lost")
    return value


def _plausible_year(value: Any) -> int | None:
    """A reference's year is often noise ("2010a", "in press"), which should not cost the whole paper."""
    year = re.match(r"[12]\d{3}(?!\d)", str(value))
    return int(year[0]) if year else None


class Part(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _null_is_absent(cls, given: Any) -> Any:
        return {k: v for k, v in given.items() if v is not None} if isinstance(given, dict) else given


class Paragraph(BaseModel):
    model_config = Part.model_config

    text: str
    cites: list[tuple[int, int, str | None]] = []  # start, end, the reference's key
    aside: bool = False  # a caption, table or footnote, kept only for its citations

    @model_validator(mode="after")
    def _markers_inside_text(self) -> Self:
        for start, end, _ in self.cites:
            if not 0 <= start <= end <= len(self.text):
                raise ValueError(f"the marker at {start}..{end} lies outside its paragraph")
        return self


class Section(Part):
    heading: str = ""
    number: str | None = None
    level: int | None = Field(default=None, ge=1, le=100)
    appendix: bool = False
    paragraphs: list[Paragraph] = []


class Reference(Part):
    key: str | None = None
    title: str = ""
    authors: list[str] = []
    year: Annotated[int | None, BeforeValidator(_plausible_year)] = None
    suffix: str | None = Field(default=None, exclude=True)  # the b of 2010b
    arxiv: str | None = None
    doi: str | None = None
    text: str | None = None  # the entry as printed, where the fields were read from it


class Paper(Part):
    id: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1), BeforeValidator(_text_id)]
    month: str | None = Field(default=None, pattern=months.PATTERN)
    year: Year | None = None
    version: int | None = Field(default=None, ge=0, le=10_000)
    version_month: str | None = Field(default=None, pattern=months.PATTERN)  # when this text appeared
    title: str = ""
    authors: list[str] = []
    abstract: str = ""
    arxiv: str | None = None
    doi: str | None = None
    format: str | None = None
    sections: list[Section] = []
    references: list[Reference] = []

    @model_validator(mode="after")
    def _has_text(self) -> Self:
        body = (paragraph.text for section in self.sections for paragraph in section.paragraphs)
        if not any(text.strip() for text in (self.title, self.abstract, *body)):
            raise ValueError("the record has no text")
        return self
