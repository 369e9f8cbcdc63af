"""Checks which of a config's overrides are listed as departures from the published settings."""

from citelens.config.root import validate
from citelens.report.departures import departures


def listed(study, **sections):
    config = validate({"corpora": {"demo": {"synthetic": {}}}} | sections)
    return [row for row in departures(config, only=study).rows if ".overrides." in row[0]]


def test_a_rankers_overrides_are_listed_under_its_name_in_this_run():
    overrides = {
        "line": {"dimension": 8, "negatives": 5},  # The second is the published value.
        "one_hop": {"method": "facet_line", "hops": 1},
        "fasttext": {"whiten": True},  # It is not run.
    }
    assert listed("eccp", facets={"rankers": ["line", "one_hop"], "overrides": overrides}) == [
        ["facets.overrides.line.dimension", "8", "300", ""],
        ["facets.overrides.one_hop.hops", "1", "", "1, 2"],
    ]


def test_a_plain_forecasters_overrides_are_listed_and_the_fused_familys_are_not():
    overrides = {"tfidf": {"ngrams": 2}, "fused": {"penalty": 3}}
    assert listed("forecast", forecast={"overrides": overrides}) == [
        ["forecast.overrides.tfidf.ngrams", "2", "", "1"]
    ]
