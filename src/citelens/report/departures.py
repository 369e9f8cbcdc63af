"""Every setting in which a run departs from the published studies."""

import re
from collections import defaultdict
from typing import Any

from citelens.config.facets import Facets
from citelens.config.forecast import Forecast, TrainConfig
from citelens.config.methods import Registry
from citelens.config.root import Config
from citelens.forecast.published import LONGFORMER
from citelens.forecast.registry import FORECASTERS
from citelens.plugins import load_methods
from citelens.report.tables import Table

_PUBLISHED = Forecast(overrides={"longformer": {"checkpoint": LONGFORMER}})
_LISTED_APART = {"neural", "overrides", "methods", "fused", "current", "save_encoders"}


def departures(config: Config, only: str | None = None) -> Table:
    rows = []
    if config.corpora_of("forecast") and only != "eccp":
        dumps = (forecast.model_dump(exclude=_LISTED_APART) for forecast in (config.forecast, _PUBLISHED))
        rows += _differences("forecast", *dumps)
        run, published = load_methods(config), Registry(FORECASTERS, _PUBLISHED, "forecast")
        neural = [
            name
            for name in run.reported
            if run.forecasters[name].entry.schema is TrainConfig
            and run.forecasters[name].entry.name in published.names
        ]
        methods = defaultdict(list)
        for method in neural:
            recipes = (
                run.forecasters[method].settings,
                published.method(run.forecasters[method].entry.name).settings,
            )
            for row in _differences("forecast.neural", *recipes):
                methods[row].append(method)
        for (key, ours, theirs), names in sorted(methods.items()):
            others = [name for name in neural if name not in names]
            scope = f"all but {', '.join(others)}" if len(others) < len(names) else ", ".join(names)
            rows.append((f"{key} ({scope})" if others else key, ours, theirs))
    if config.corpora_of("eccp") and only != "forecast":
        default = Facets().plain() | config.facets.model_dump(
            include={"rankers", "overrides", "wikipedia_words"}
        )
        rows += [
            row for row in _differences("facets", config.facets.plain(), default) if ".labels." not in row[0]
        ]
        labels = config.facets.labels
        sets = labels.context_sets()
        if not labels.nlm:
            rows.append(("section labels", "citelens's heading table", "the NLM list"))
        if sets != ["teufel", "clscisumm"]:
            rows.append(("context labels", ", ".join(sets) or "each section's facet", "teufel, clscisumm"))
        words = config.facets.wikipedia_words
        text = f"up to {words:,} words of Wikipedia, and " * bool(words) + "the papers"
        rows.append(("text for the word vectors", text, "Wikipedia and the papers"))
    note = "Where the studies give no value, the last column is this project's default."
    header = ["Setting", "This run", "Published"]
    return Table("Settings that differ from the published ones", header, [*map(list, rows)], [note], False)


def _differences(key: str, ours: Any, theirs: Any) -> list[tuple[str, str, str]]:
    if isinstance(ours, dict):
        return [row for name in ours for row in _differences(f"{key}.{name}", ours[name], theirs[name])]
    return [] if ours == theirs else [(key, _spell(ours), _spell(theirs))]


def _spell(value: Any) -> str:
    return (
        ", ".join(map(_spell, value))
        if isinstance(value, list)
        else "none"
        if value is None
        else re.sub("^/.*/", "…/", str(value))
    )
