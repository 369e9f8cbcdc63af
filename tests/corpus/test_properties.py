"""Test that tables read the same however they are saved, and that shortlists suffice."""

import csv
import io
from datetime import date

import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from citelens.corpus.catalogue import Catalogue
from citelens.corpus.linking import Linker
from citelens.corpus.shortlist import index_papers, shortlist
from citelens.corpus.user_tables import read_table
from citelens.errors import CitelensError
from citelens.text.dates import read_dates
from citelens.text.identifiers import canonical_id, check_not_rounded, restore_zeros
from citelens.text.months import DateRange

CELLS = st.text('ab,;"é1|', min_size=1, max_size=6)


def arxiv_id(year, month, number):
    digits = 5 if year >= 15 else 4
    return f"{year:02d}{month:02d}.{number % 10**digits or 1:0{digits}d}"


ARXIV = st.builds(
    arxiv_id,
    st.integers(8, 26),
    st.integers(1, 12),
    st.integers(1, 30_000) | st.integers(1, 300).map(lambda number: 100 * number),
)
DATE_FORMATS = [
    "%Y-%m-%d",
    "%Y/%m/%d",
    "%d.%m.%Y",
    "%m/%d/%Y",
    "%d/%m/%y",
    "%d %b %Y",
    "%B %d, %Y",
    "%d-%b-%y",
    "%Y%m%d",
]


@given(st.lists(st.tuples(CELLS, CELLS), max_size=5), st.data())
def test_a_table_reads_the_same_however_it_is_saved(tmp_path_factory, rows, data):
    def pick(*choices):
        return data.draw(st.sampled_from(choices))

    text = io.StringIO()
    writer = csv.writer(
        text,
        delimiter=pick(*",;\t"),
        lineterminator=pick("\n", "\r\n"),
        quoting=pick(csv.QUOTE_ALL, csv.QUOTE_MINIMAL),
    )
    writer.writerows(pick([], [["My citations, 2020"], []]))
    writer.writerow(pick(["citing", "cited"], [" Citing ", "CITED"], ["Citing ID", "Cited ID"]))
    for row in rows:
        writer.writerows([row, *pick([], [[]], [["", ""]])])
    (file := tmp_path_factory.getbasetemp() / "table.csv").write_bytes(
        text.getvalue().encode(pick("utf-8", "utf-8-sig"))
    )
    assert [(row["citing"], row["cited"]) for _, row in read_table(file, [{"citing"}, {"cited"}])] == rows


@given(
    st.lists(st.dates(date(1990, 1, 1), date(2026, 12, 31)), min_size=1, max_size=4),
    st.sampled_from(DATE_FORMATS),
)
def test_dates_are_right_or_refused_as_ambiguous(days, template):
    months = {day.strftime(template): f"{day:%Y-%m}" for day in days}
    try:
        assert {
            text: parsed.month for text, parsed in read_dates(dict.fromkeys(months, 2), "t").items()
        } == months
    except CitelensError as error:
        assert "line 2" in str(error) and "day/month" in str(error)
        assert all(day.day <= 12 for day in days)


@given(
    ARXIV,
    st.sampled_from(["{}", "arXiv:{}v2", "HTTPS://ARXIV.ORG/abs/{}", "https://doi.org/10.48550/arXiv.{}"]),
)
def test_an_arxiv_id_survives_any_notation_and_being_taken_for_a_number(identifier, template):
    assert canonical_id(template.format(identifier)) == identifier
    for cell in (
        str(float(identifier)),
        str(float(identifier)).replace(".", ","),
        f"{float(identifier):.5f}",
    ):
        check_not_rounded({cell: 2}, lambda _: False, "t")
        assert restore_zeros(cell) == identifier


@pytest.mark.parametrize("cells", [["2004.00588", "2004.10"], [f"2004.{n}1" for n in range(5)]])
def test_ids_that_a_number_format_rounded_are_refused(cells):
    with pytest.raises(CitelensError, match=r"line \d: .* has rounded"):
        check_not_rounded({cell: line for line, cell in enumerate(cells)}, lambda _: False, "t")
    check_not_rounded(dict.fromkeys(cells, 2), lambda _: True, "t")  # These are real ids of papers.


def test_the_shortlist_links_as_the_whole_corpus_does(corpus):
    papers, index = pq.read_table(corpus / "papers.parquet").to_pylist(), index_papers(corpus)
    whole, linked, sizes = Linker(Catalogue.from_papers(papers)), 0, []
    for position, entry in enumerate(pq.read_table(corpus / "references.parquet").to_pylist()[::40]):
        entry["title"] = entry["title"].replace("methods", "method", position % 2)
        few = [papers[row] for row in shortlist(index, [entry])]
        for when in (DateRange.of("2018-05"), DateRange.of("2021-04")):
            found = whole.link(entry, when)
            assert Linker(Catalogue.from_papers(few)).link(entry, when) == found
        linked += found[0][1] is not None
        sizes.append(len(few))
    assert linked > len(sizes) / 2
    assert max(sizes) < len(papers)
