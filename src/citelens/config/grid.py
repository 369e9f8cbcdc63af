"""Grids of settings, and the record of which point did best on development data."""

import json
from itertools import product
from pathlib import Path
from typing import Any

Hyperparameters = dict[str, Any]


def expand_grid(settings: dict[str, Any]) -> list[Hyperparameters]:
    """Every list is an axis."""
    axes = (value if isinstance(value, list) else [value] for value in settings.values())
    return [dict(zip(settings, values, strict=True)) for values in product(*axes)]


def write_choice(path: Path, points: list[Hyperparameters], scores: list[float]) -> None:
    tried = [point | {"score": score} for point, score in zip(points, scores, strict=True)]
    chosen = points[scores.index(max(scores))]
    path.write_text(json.dumps({"chosen": chosen, "tried": tried}, indent=1))


def read_choice(path: Path) -> Hyperparameters:
    return json.loads(path.read_text())["chosen"]


def format_hyperparameters(point: Hyperparameters) -> str:
    return ", ".join(f"{key} {value:g}" for key, value in point.items())
