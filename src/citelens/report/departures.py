"""The report's table of every setting in which a run departs from the two published studies.

The studies are `forecast`, of citation counts, and `eccp`, of papers that are cited together, whose config
section is `facets`. The config schemas' defaults are the published settings, and this project's choices where
the studies state none. A run is compared with those.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from citelens.config.facets import Facets
from citelens.config.forecast import Forecast, Fused, TrainConfig
from citelens.config.methods import Method, Registry
from citelens.config.root import Config
from citelens.forecast.published import LONGFORMER
from citelens.forecast.registry import ARCHITECTURES, FORECASTERS
from citelens.plugins import Methods, load_methods
from citelens.report.tables import Table
from citelens.similarity.registry import RANKERS

# The forecasting study's settings. They are the defaults, but for the checkpoint under local attention.
_PUBLISHED_FORECAST = Forecast(
    overrides={
        name: {"checkpoint": LONGFORMER}
        for name, architecture in ARCHITECTURES.items()
        if architecture.local_attention
    }
)
_PUBLISHED_CONTEXT_LABELS = ["teufel", "clscisumm"]
# The studies state the values of these keys.
_STATED = re.compile(
    r"forecast\.(?:imputation|subsets|train_months)"
    r"|forecast\.neural\.(?:checkpoint|chunk_tokens|overlap|max_chunks|epochs|rate|batch_size|loss|warmup|decay)"
    r"|facets\.queries\.test|facets\.word_vectors\.dimension"
    r"|facets\.section_classifier\.(?:dimension|ngrams|window|negatives|folds)"
    r"|facets\.(?:overrides\.\w+|line|facet_line)\.(?:dimension|negatives)"
)
_STATED_FOR_FROZEN = (".checkpoint", ".epochs")  # Of SChuBERT's settings, the study states only these.
# These keys are compared method by method or in words, or have no counterpart in the studies.
_SKIPPED_FORECAST_KEYS = {"neural", "overrides", "methods", "fused", "current", "save_encoders"}
_SKIPPED_FACET_KEYS = {"rankers", "overrides", "wikipedia_words", "labels"}


class Departure(NamedTuple):
    """One row of the table."""

    setting: str
    this_run: str
    default: str
    is_published: bool = (
        True  # whether the study states the default, which otherwise is this project's choice
    )


def departures(config: Config, only: str | None = None) -> Table:
    """Return the table for the studies that the config runs, or `only` for "forecast" or "eccp"."""
    methods = load_methods(config)
    found = []
    if config.corpora_of("forecast") and only != "eccp":
        found += _forecast_departures(config.forecast, methods)
    if config.corpora_of("eccp") and only != "forecast":
        found += _facet_departures(config.facets, methods)
    return Table(
        "Settings that differ from the published ones"
        + {None: "", "forecast": ": forecasts", "eccp": ": co-citation"}[only],
        ["Setting", "This run", "Published", "This project's choice"],
        [
            [row.setting, row.this_run, *((row.default, "") if row.is_published else ("", row.default))]
            for row in found
        ],
        ["Where the studies state no value, the last column has this project's default."],
        numeric=False,
    )


def _forecast_departures(forecast: Forecast, methods: Methods) -> list[Departure]:
    """Compare the settings that all forecasters share, and then those of each built-in one."""
    found = _compare(
        "forecast",
        forecast.model_dump(exclude=_SKIPPED_FORECAST_KEYS),
        _PUBLISHED_FORECAST.model_dump(exclude=_SKIPPED_FORECAST_KEYS),
    )
    published = Registry(FORECASTERS, _PUBLISHED_FORECAST, "forecast")
    neural = [name for name in methods.reported if methods.forecasters[name].entry.name in ARCHITECTURES]
    methods_with = defaultdict(list)  # A departure that several methods share gets one row.
    for name in neural:
        method = methods.forecasters[name]
        published_settings = published.method(method.entry.name).settings
        for departure in _compare("forecast.neural", method.settings, published_settings):
            if ARCHITECTURES[method.entry.name].frozen and not departure.setting.endswith(_STATED_FOR_FROZEN):
                departure = departure._replace(is_published=False)
            methods_with[departure].append(name)
    for departure, names in sorted(methods_with.items()):
        found.append(departure._replace(setting=departure.setting + _format_scope(names, neural)))
    # The `fused` family is this project's, so its settings depart from nothing.
    reported = [methods.forecasters[name] for name in methods.reported]
    others = [method for method in reported if method.entry.schema not in (TrainConfig, Fused)]
    return found + _override_departures("forecast", forecast.overrides, others, published)


def _override_departures(
    section: str,
    overrides: Mapping[str, Mapping[str, Any]],
    methods: Iterable[Method[Any]],
    published: Registry[Any],
) -> list[Departure]:
    """Compare the settings that a config section's `overrides` gives to these methods, if built in."""
    found = []
    for method in methods:
        if method.entry.name in published.names:
            keys = overrides.get(method.name, {})
            overridden = {key: value for key, value in method.settings.items() if key in keys}
            published_settings = published.method(method.entry.name).settings
            found += _compare(f"{section}.overrides.{method.name}", overridden, published_settings)
    return found


def _format_scope(names: list[str], all_names: list[str]) -> str:
    """Return the methods that a departure applies to, in the shorter wording, or nothing if they are all."""
    others = [name for name in all_names if name not in names]
    if not others:
        return ""
    if len(others) < len(names):
        return f" (all but {', '.join(others)})"
    return f" ({', '.join(names)})"


def _facet_departures(facets: Facets, methods: Methods) -> list[Departure]:
    """Compare the co-citation study's settings, and describe its label sets and its training text."""
    settings = {key: value for key, value in facets.plain().items() if key not in _SKIPPED_FACET_KEYS}
    found = _compare("facets", settings, Facets().plain())
    published = Registry(RANKERS, Facets(), "facets")
    found += _override_departures("facets", facets.overrides, methods.rankers.values(), published)
    if not facets.labels.nlm:
        found.append(Departure("section labels", "citelens's heading table", "the NLM list"))
    context_labels = facets.labels.context_sets()
    if context_labels != _PUBLISHED_CONTEXT_LABELS:
        used = ", ".join(context_labels) or "each section's facet"
        found.append(Departure("context labels", used, ", ".join(_PUBLISHED_CONTEXT_LABELS)))
    text = "the papers"
    if facets.wikipedia_words:
        text = f"up to {facets.wikipedia_words:,} words of Wikipedia, and the papers"
    found.append(Departure("text for the word vectors", text, "Wikipedia and the papers"))
    return found


def _compare(key: str, value: Any, published: Any) -> list[Departure]:
    """Return the differences between two values, or two nested dicts, under their dotted config keys."""
    if isinstance(value, dict):
        return [row for name in value for row in _compare(f"{key}.{name}", value[name], published[name])]
    if value == published:
        return []
    return [Departure(key, _format_value(value), _format_value(published), bool(_STATED.fullmatch(key)))]


def _format_value(value: Any) -> str:
    """Return a setting's value as text. An absolute path keeps only its last part."""
    if isinstance(value, list):
        return ", ".join(_format_value(item) for item in value)
    if value is None:
        return "none"
    return re.sub("^/.*/", "…/", str(value))
