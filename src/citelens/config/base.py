"""Define the base class and the field types that every section of the config is built from."""

from collections.abc import Iterable
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from citelens.text import months

T = TypeVar("T")
METHOD_NAME = r"\w+"  # the pattern of a forecaster's or a ranker's name


def _resolve_existing(path: Path) -> Path:
    """Return the absolute path, or raise if nothing is there."""
    path = path.expanduser().resolve()
    if not path.exists():
        raise ValueError(f"{path} does not exist")
    return path


def _wrap_in_list(value: Any) -> Any:
    """Return a list as it is, and any other value as a list of one."""
    return value if isinstance(value, list) else [value]


def _drop_repeats(values: list[Any]) -> list[Any]:
    return list(dict.fromkeys(values))


Month = Annotated[str, Field(pattern=months.PATTERN)]  # A month is written as "YYYY-MM".
ExistingPath = Annotated[Path, AfterValidator(_resolve_existing)]
Share = Annotated[float, Field(ge=0, lt=1)]  # A share is a fraction below 1.
Seed = Annotated[int, Field(ge=0, lt=2**31)]
# `Choices` is a list without repeats. A single value stands for a list of one.
Choices = Annotated[list[T], BeforeValidator(_wrap_in_list), AfterValidator(_drop_repeats)]
# A `Grid` is the same, but never empty. Most hold the values that a grid search tries.
Grid = Annotated[list[T], Field(min_length=1), BeforeValidator(_wrap_in_list), AfterValidator(_drop_repeats)]
# `Overrides` maps a method's name to the settings that are changed for it. A name that is not registered must
# say, under the key `method`, which registered method it runs.
Overrides = dict[Annotated[str, Field(pattern=f"^{METHOD_NAME}$")], dict[str, Any]]


def nearest_key(key: object, known: Iterable[str]) -> str:
    """Return the known key that a mistyped one most resembles."""
    return get_close_matches(str(key).lower(), list(known), n=1, cutoff=0)[0]


class Settings(BaseModel):
    """A section of the config, which is immutable and refuses unknown keys, infinities and NaN."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, given: Any) -> Any:
        """Raise on a key that is no field, and suggest the nearest one that is."""
        for key in given if isinstance(given, dict) else ():
            if key not in cls.model_fields:
                nearest = nearest_key(key, cls.model_fields)
                raise ValueError(f"unknown key '{key}'; the nearest known one is '{nearest}'")
        return given

    def plain(self) -> dict[str, Any]:
        """Return the settings as data that JSON or YAML can hold, with paths as strings."""
        return self.model_dump(mode="json")
