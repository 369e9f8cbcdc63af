"""Test the machinery that holds each stage to its known results.

The comparison itself is in test_run.py, where it shares the demo run with other tests.
"""

import json

import numpy as np
import pytest
from known.record import KNOWN_RESULTS, check, upstream
from known.stages import VERSIONED_STAGES, Output, Stage
from known.summaries import agree, summarize

from citelens.io.versions import VERSIONS

NEEDS = {"read": [], "link": ["read"], "rank": ["link"], "fetch": []}
STAGES = {name: Stage(needs, {"table": Output("*")}) for name, needs in NEEDS.items()}


@pytest.fixture
def run(tmp_path):
    """Return a function that checks four small stages, whose results were all 1.0 at version 1."""
    file = tmp_path / "results.json"
    file.write_text("{}")

    def run(values=None, versions=None, record=False):
        results = {name: {"table": summarize((values or {}).get(name, 1.0))} for name in STAGES}
        return check(results, STAGES, dict.fromkeys(STAGES, 1) | (versions or {}), file, record)

    assert len(run()) == len(STAGES)
    assert run(record=True) == run() == []
    run.file = file
    return run


def test_every_version_has_a_stage_and_known_results():
    assert VERSIONS.keys() == VERSIONED_STAGES.keys() == json.loads(KNOWN_RESULTS.read_text()).keys()
    for name, stage in VERSIONED_STAGES.items():
        assert stage.outputs
        assert upstream(name, VERSIONED_STAGES) < VERSIONS.keys()


@pytest.mark.parametrize("record", [False, True])
@pytest.mark.parametrize(
    ("changed", "raised", "blamed"),
    [
        (["rank"], [], ["rank"]),
        (["read", "link", "rank"], [], ["read"]),
        (["read", "rank"], [], ["read"]),
        (["link", "fetch"], [], ["link", "fetch"]),
        (["link", "rank"], ["rank", "fetch"], ["link"]),
    ],
)
def test_the_first_stage_that_changed_is_blamed_and_nothing_is_recorded(run, record, changed, raised, blamed):
    before = run.file.read_text()
    problems = run(dict.fromkeys(changed, 2.0), dict.fromkeys(raised, 2), record)
    for name, problem in zip(blamed, problems, strict=True):
        assert f'raise VERSIONS["{name}"]' in problem
    assert run.file.read_text() == before


def test_a_raised_version_excuses_its_stage_and_the_later_ones_once(run):
    values = {"read": 2.0, "rank": 2.0}
    assert run(values, {"read": 2}) == ["read has no known results at version 2. Run `make known-results`."]
    assert run(values, {"read": 2}, record=True) == run(values, {"read": 2}) == []
    (problem,) = run(values | {"rank": 3.0}, {"read": 2}, record=True)
    assert 'raise VERSIONS["rank"]' in problem
    (problem,) = run(values, {"read": 1}, record=True)
    assert "read was lowered" in problem


def test_changes_within_the_tolerance_do_not_add_up(run):
    assert run({"rank": 1.00007}, record=True) == []
    assert run({"rank": 1.00014}, record=True)


def test_a_summary_ignores_rounding_errors_and_nothing_else():
    values = np.random.default_rng(0).normal(size=1000)
    contents = {"ids": np.arange(3), "text": ["a", "b"], "values": values, "large": 1e6 * values}

    def agrees(**changes):
        return agree(summarize(contents), summarize(contents | changes), tolerance=1e-4)

    assert agrees(values=values.astype(np.float32), ids=np.arange(3, dtype=np.int32))
    assert not agrees(ids=np.array([0, 2, 1]))
    assert not agrees(text=["b", "a"])
    assert not agrees(text=[["a"], ["b"]])
    assert not agrees(values=values[::-1])
    assert not agrees(values=1.001 * values)
    assert not agrees(values=np.append(values[:-1], values[-1] + 0.1))
    assert not agrees(values=np.append(values[:-1], np.nan))
    assert not agree(summarize([1]), summarize([1.0]), tolerance=1)
