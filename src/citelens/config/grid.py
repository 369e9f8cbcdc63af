"""Grid search: the combinations of some settings' values, and the record of which did best."""

import json
from itertools import product
from pathlib import Path
from typing import Any

Hyperparameters = dict[str, Any]  # one point of a grid: a value for each searched setting


def expand_grid(axes: dict[str, list[Any]]) -> list[Hyperparameters]:
    """Return every combination of the settings' values."""
    return [dict(zip(axes, values, strict=True)) for values in product(*axes.values())]


def write_choice(path: Path, points: list[Hyperparameters], scores: list[float]) -> None:
    """Write each point's development score as JSON, with the point that scored highest."""
    tried = [point | {"score": score} for point, score in zip(points, scores, strict=True)]
    chosen = points[scores.index(max(scores))]
    path.write_text(json.dumps({"chosen": chosen, "tried": tried}, indent=1))


def read_choice(path: Path) -> Hyperparameters:
    """Return the best point from a file that `write_choice` wrote."""
    return json.loads(path.read_text())["chosen"]


def format_hyperparameters(point: Hyperparameters) -> str:
    """Return a point as text, such as "epochs 3, rate 2e-05"."""
    return ", ".join(
        f"{key} {value:g}" if isinstance(value, float) else f"{key} {value}" for key, value in point.items()
    )
