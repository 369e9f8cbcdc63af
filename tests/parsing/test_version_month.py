"""Test that the readers find the month in which a file's version of the paper appeared."""

import pytest

from citelens.parsing.files import read_file

PUBLISHED = "<pub-date><month>2</month><year>2021</year></pub-date>"
ACCEPTED = "<history><date date-type='accepted'><month>6</month><year>2020</year></date></history>"
UPDATED = "<pub-date date-type='update'><month>9</month><year>2022</year></pub-date>"


def read(folder, content):
    (folder / "paper").write_text(content)
    return read_file(folder / "paper")


@pytest.mark.parametrize(
    ("doi", "version", "dates", "expected"),
    [
        ("10.1101/2019.12.06.411850", "1.2", ACCEPTED, ("2019-12", "2020-06")),
        ("10.1101/gr.1", "", PUBLISHED + ACCEPTED, ("2021-02", "2021-02")),
        ("10.1/a", "2", PUBLISHED + UPDATED, ("2021-02", "2022-09")),
        ("10.1/a", "2", PUBLISHED, ("2021-02", None)),
    ],
)
def test_jats_gives_the_date_of_its_version(tmp_path, doi, version, dates, expected):
    meta = f"<article-id pub-id-type='doi'>{doi}</article-id><article-version>{version}</article-version>"
    front = f"<front><article-meta>{meta}{dates}</article-meta></front>"
    paper = read(tmp_path, f"<article>{front}<body><p>Text.</p></body></article>")
    assert (paper.month, paper.version_month) == expected


def test_the_arxiv_watermark_gives_the_date_of_its_version(tmp_path):
    watermark = '<div id="watermark-tr">arXiv:2309.08461v3 [cs.CV] 07 Feb 2024</div>'
    section = (
        '<section class="ltx_section"><h2 class="ltx_title_section">A</h2><p class="ltx_p">B.</p></section>'
    )
    paper = read(tmp_path, f'<html>{watermark}<article class="ltx_document">{section}</article></html>')
    assert (paper.version, paper.version_month) == (3, "2024-02")


def test_a_biorxiv_page_gives_the_date_of_its_version(tmp_path):
    meta = (
        '<meta name="citation_doi" content="10.1101/2019.12.06.4"><meta name="DC.Date" content="2020-06-16">'
    )
    paper = read(tmp_path, f'<html>{meta}<div class="article fulltext-view"><p>Text.</p></div></html>')
    assert (paper.month, paper.version_month) == ("2019-12", "2020-06")
