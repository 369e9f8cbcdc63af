"""What forecasters and rankers have in common: a registry entry, and the settings that a run gives it.

An `Entry` describes a method once. A `Method` is an entry under the name and with the settings of one run, so
one entry can run under two names. The rules and the report read both, and treat no method specially.
"""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Generic, TypeVar

from pydantic import ValidationError

from citelens.config.base import METHOD_NAME, Settings, nearest_key
from citelens.config.grid import Hyperparameters, expand_grid
from citelens.errors import ConfigError, format_validation_error


@dataclass(frozen=True, kw_only=True)
class Entry:
    """The part of a method's registry entry that forecasters and rankers share."""

    name: str
    # The settings that `overrides.NAME` may change, or a function that takes them from the study's config.
    settings: Mapping[str, Any] | Callable[[Any], Mapping[str, Any]] = field(default_factory=dict)
    # It validates the settings. Without one, only their keys are checked.
    schema: type[Settings] | None = None
    grid: Sequence[str] = ()  # the settings whose listed values are compared on development data
    published: Mapping[str, Mapping[str, float]] = field(default_factory=dict)  # figures, by corpus
    baseline: bool = False  # whether the report lists it among the plain baselines
    version: int | str | None = None  # A change reruns the method. A plug-in's defaults to its file's digest.
    check_leaks: bool = True  # Built-in methods turn this off, since the tests check them.


E = TypeVar("E", bound=Entry)


@dataclass(frozen=True)
class Method(Generic[E]):
    """A registry entry with the name and the settings that it has in this run."""

    name: str
    entry: E
    settings: dict[str, Any]  # Each setting of the grid is a list.

    @property
    def fixed_settings(self) -> dict[str, Any]:
        """The settings that are not searched."""
        return {key: value for key, value in self.settings.items() if key not in self.entry.grid}

    @cached_property
    def points(self) -> dict[str, Hyperparameters]:
        """The points of the grid, each under a name that can be a file's."""
        points = expand_grid({key: self.settings[key] for key in self.entry.grid})
        names = ("_".join(f"{key}{value}" for key, value in point.items()) for point in points)
        return {re.sub(r"[^\w.+-]", "-", name): point for name, point in zip(names, points, strict=True)}

    @property
    def is_tuned(self) -> bool:
        """Whether the grid has several points, so that trials must choose one."""
        return any(len(self.settings[key]) > 1 for key in self.entry.grid)

    @property
    def only_point(self) -> Hyperparameters | None:
        """The grid's point, or None if it has several."""
        return None if self.is_tuned else next(iter(self.points.values()))

    @property
    def identity(self) -> dict[str, Any]:
        """All that the method's results depend on, apart from its data, its seed and its grid point."""
        return {"entry": self.entry.name, "version": self.entry.version, "settings": self.fixed_settings}


class Registry(Generic[E]):
    """The methods that one study can run: the entries, and the further names that `overrides` gives them."""

    def __init__(self, entries: Iterable[E], config: Any, section: str) -> None:
        """Take the study's config, which has `overrides`, and that config's key for messages."""
        self._config, self._section = config, section
        self._entries: dict[str, E] = {}
        for entry in entries:
            if entry.name in self._entries or not re.fullmatch(METHOD_NAME, entry.name):
                raise ConfigError(
                    f"plugins: '{entry.name}' is taken, or is not made of letters, digits and _"
                )
            self._entries[entry.name] = entry
        for name, overrides in config.overrides.items():
            base = overrides.get("method", name)
            if base not in self._entries:
                raise ConfigError(
                    f"{section}.overrides.{name}: no method is called '{base}'. Choose from "
                    f"{', '.join(self._entries)}, or give a new name a `method` from these."
                )
            if base != name and name in self._entries:
                raise ConfigError(f"{section}.overrides.{name}: that name is taken; choose a new one")
            self._entries[name] = self._entries[base]
        for name in config.overrides:
            self.method(name)  # Overrides are validated even for a method that does not run.

    @property
    def names(self) -> list[str]:
        """Every method's name, the built-in ones first."""
        return list(self._entries)

    def select(self, names: Sequence[str] | None, key: str) -> dict[str, Method[E]]:
        """Return the methods that a config key lists, or all if it is not set."""
        for place, name in enumerate(names or []):
            if name not in self._entries:
                raise ConfigError(
                    f"{self._section}.{key}.{place}: no method is called '{name}'; "
                    f"choose from {', '.join(self._entries)}"
                )
        return {name: self.method(name) for name in (self.names if names is None else names)}

    def method(self, name: str) -> Method[E]:
        """Return a method with its entry's settings and then the user's overrides, validated."""
        entry, where = self._entries[name], f"{self._section}.overrides.{name}"
        defaults = entry.settings(self._config) if callable(entry.settings) else entry.settings
        overrides = {
            key: value for key, value in self._config.overrides.get(name, {}).items() if key != "method"
        }
        settings = {**defaults, **overrides}
        if entry.schema:
            try:
                return Method(name, entry, entry.schema.model_validate(settings).plain())
            except ValidationError as error:
                raise ConfigError(format_validation_error(error, within=where)) from None
        if unknown := [key for key in overrides if key not in defaults]:
            known = nearest_key(unknown[0], [*defaults, "method"])
            raise ConfigError(f"{where}: unknown key '{unknown[0]}'; the nearest known one is '{known}'")
        for key in entry.grid:
            if settings.get(key, []) == []:
                raise ConfigError(f"{where}.{key}: a setting of the grid needs at least one value")
            settings[key] = (
                list(settings[key]) if isinstance(settings[key], list | tuple) else [settings[key]]
            )
        return Method(name, entry, settings)
