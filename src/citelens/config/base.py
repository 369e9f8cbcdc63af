"""What all groups of settings share."""

from collections.abc import Iterable
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from citelens.text import months

T = TypeVar("T")


def _existing(path: Path) -> Path:
    path = path.expanduser().resolve()
    if not path.exists():
        raise ValueError(f"{path} does not exist")
    return path


def _listed(value: Any) -> Any:
    return value if isinstance(value, list) else [value]


def _distinct(values: list[Any]) -> list[Any]:
    return list(dict.fromkeys(values))


Month = Annotated[str, Field(pattern=months.PATTERN)]
ExistingPath = Annotated[Path, AfterValidator(_existing)]
Share = Annotated[float, Field(ge=0, lt=1)]
Seed = Annotated[int, Field(ge=0, lt=2**31)]
Choices = Annotated[list[T], BeforeValidator(_listed), AfterValidator(_distinct)]
Grid = Annotated[list[T], Field(min_length=1), BeforeValidator(_listed), AfterValidator(_distinct)]
# Settings by the name of a method. A new name gives the method that it runs under the key `method`.
Overrides = dict[Annotated[str, Field(pattern=r"^\w+$")], dict[str, Any]]


def nearest_key(key: object, known: Iterable[str]) -> str:
    """Return the known key that a mistyped one most resembles."""
    return get_close_matches(str(key).lower(), list(known), n=1, cutoff=0)[0]


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, given: Any) -> Any:
        for key in given if isinstance(given, dict) else ():
            if key not in cls.model_fields:
                nearest = nearest_key(key, cls.model_fields)
                raise ValueError(f"unknown key '{key}'; the nearest known one is '{nearest}'")
        return given

    def plain(self) -> dict[str, Any]:
        return self.model_dump(mode="json")
