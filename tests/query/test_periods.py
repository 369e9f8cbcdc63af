"""Test the reading of `--since` and `--until`."""

from datetime import date

import pandas as pd
import pytest

from citelens.errors import CitelensError
from citelens.query.periods import describe_period, in_period, parse_period

PAPERS = pd.DataFrame(
    {
        "name": ["march", "december", "year", "next", "undated"],
        "month": ["2020-03", "2020-12", None, "2021-01", None],
        "year": [2020, 2020, 2020, 2021, None],
    }
)


@pytest.mark.parametrize(
    ("since", "until", "names", "words"),
    [
        (None, None, "march december year next undated", ""),
        ("2020", 2020, "march december year", "from 2020-01 to 2020-12"),
        ("2020-02", None, "march december next", "from 2020-02"),
        (None, "2020/11", "march", "up to 2020-11"),
        ("2020-03-31", date(2020, 3, 31), "march", "of 2020-03"),
    ],
)
def test_a_period_holds_the_papers_that_are_surely_in_it(since, until, names, words):
    period = parse_period(since, until)
    assert PAPERS.name[in_period(PAPERS, period)].tolist() == names.split()
    assert describe_period(period) == words


@pytest.mark.parametrize("typed", ["", "last week", "2020-13", "2020-00", "2021-02-30", "03/2020"])
def test_what_is_no_date_is_refused(typed):
    with pytest.raises(CitelensError, match="is no date"):
        parse_period(typed, None)


def test_a_period_cannot_end_before_it_starts():
    with pytest.raises(CitelensError, match="ends before it starts"):
        parse_period("2021", "2020-12")
