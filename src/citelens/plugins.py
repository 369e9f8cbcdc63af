"""Methods from your own file or package, and the list of all methods that a config asks for.

A plug-in is a module that holds `Forecaster` or `Ranker` objects. The config's `plugins` key names it, as a
`.py` file or as an importable module. See docs/plugins.md.
"""

import sys
from dataclasses import dataclass, replace
from importlib import import_module
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType

from citelens.config.methods import Entry, Method, Registry
from citelens.config.root import Config
from citelens.errors import CitelensError, ConfigError
from citelens.forecast.monthly import monthly
from citelens.forecast.neural.architecture import Architecture
from citelens.forecast.registry import FORECASTERS, Forecaster, neural_forecaster
from citelens.io.fingerprints import fingerprint
from citelens.similarity.registry import RANKERS, Ranker

__all__ = ["Architecture", "Forecaster", "Methods", "Ranker", "load_methods", "monthly", "neural_forecaster"]


@dataclass(frozen=True)
class Methods:
    """The methods of one run, each by its name and with its settings."""

    forecasters: dict[str, Method[Forecaster]]  # those of the report, and those that other jobs need
    reported: list[str]  # the forecasters of the report
    saved_encoders: list[str]  # the neural forecasters whose last encoder is saved in the index
    rankers: dict[str, Method[Ranker]]

    def base_of(self, forecaster: str) -> str | None:
        """Return the name of the forecaster whose predictions this one takes in, if there is one."""
        method = self.forecasters[forecaster]
        return method.entry.base_method(method.settings)


def load_methods(config: Config) -> Methods:
    """Load the config's plug-ins, and validate the names and the settings of the methods that it asks for."""
    added = [entry for plugin in config.plugins for entry in _entries(plugin)]
    registry = Registry(
        [*FORECASTERS, *(entry for entry in added if isinstance(entry, Forecaster))],
        config.forecast,
        "forecast",
    )
    reported = registry.select(config.forecast.methods, "methods")
    saved = registry.select(config.forecast.save_encoders, "save_encoders")
    current = config.forecast.current_method
    forecasters = reported | saved | {current: registry.method(current)}
    for method in list(forecasters.values()):
        if base := method.entry.base_method(method.settings):
            forecasters |= registry.select([base], "fused.encoder")
            if method.entry.rule == "fuse":
                _require_fine_tuned(forecasters[base], "forecast.fused.encoder")
    for method in saved.values():
        _require_fine_tuned(method, "forecast.save_encoders")

    rankers = Registry(
        [*RANKERS, *(entry for entry in added if isinstance(entry, Ranker))], config.facets, "facets"
    )
    return Methods(forecasters, list(reported), list(saved), rankers.select(config.facets.rankers, "rankers"))


def _require_fine_tuned(method: Method[Forecaster], key: str) -> None:
    if not method.entry.architecture or method.entry.architecture.frozen:
        raise ConfigError(f"{key}: {method.name} fine-tunes no encoder; choose one that does, as bert_first")


def _entries(plugin: str) -> list[Entry]:
    """Return a plug-in's entries. One without a version gets its file's digest, so that an edit reruns it."""
    try:
        module = _import(plugin)
    except CitelensError:
        raise
    except Exception as error:
        raise ConfigError(f"plugins: {plugin} cannot be loaded: {error!r}") from None
    entries = [value for value in vars(module).values() if isinstance(value, Entry)]
    if not entries:
        raise ConfigError(f"plugins: {plugin} defines no Forecaster and no Ranker at its top level")
    digest = fingerprint(Path(str(module.__file__)).read_bytes())
    return [replace(entry, version=digest) if entry.version is None else entry for entry in entries]


def _import(plugin: str) -> ModuleType:
    if not plugin.endswith(".py"):
        return import_module(plugin)
    spec = spec_from_file_location(f"citelens_plugin_{fingerprint(plugin)}", plugin)
    assert spec and spec.loader  # Any path that ends in .py has both.
    module = sys.modules[spec.name] = module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
