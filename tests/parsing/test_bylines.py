"""Test the names that are read from lists of authors, and the titles that lose a banner."""

import pytest
from lxml import html

from citelens.parsing.markup.latexml import read_latexml
from citelens.parsing.prose.bylines import names_in_line
from citelens.parsing.record import Paper

OKORO_AND_LIND = ["Ada Okoro", "Bo Lind"]


@pytest.mark.parametrize(
    ("line", "names"),
    [
        ("Ada Okoro, MD, ScD; Bo Lind PhD", OKORO_AND_LIND),
        ("Ada Okoro,[a] and Bo Lind*[b, c]", OKORO_AND_LIND),
        ("Ada OkoroID1,2 | Bo Lind a,b on behalf of the Lake Group", OKORO_AND_LIND),
        ("By Ada Okoro, Senior Member, IEEE, and Bo Lind, Fellow, IEEE", OKORO_AND_LIND),
        ("Ada Okoro . Bo Lind, University of Tromso", OKORO_AND_LIND),
        ("Ada Okoro, Bo Lind, Sukarno, Cy Roy Jr.", [*OKORO_AND_LIND, "Sukarno", "Cy Roy Jr."]),
        ("Maria Sol de Paz e Silva", ["Maria Sol de Paz e Silva"]),
        ("Ada Okoro Bo Lind Cy Roy Di Wu", [*OKORO_AND_LIND, "Cy Roy", "Di Wu"]),
        ("Lake Research Institute", []),
        ("A Study of Twelve Lakes", []),
    ],
)
def test_names_in_a_line(line, names):
    assert names_in_line(line) == names


@pytest.mark.parametrize(
    "byline",
    [
        "Ada Okoro<sup>1</sup>,<br><b>Bo Lind<sup>2</sup></b><br><sup>1</sup>Oslo Lakes",
        "Ada Okoro<br>Oslo Lakes<br>ada@example.org<br>&amp;Bo Lind<br>Tromso Ice",
        r'Ada Okoro<br>Oslo Lakes <span class="ltx_ERROR">\And</span>Bo Lind',
        'Ada Okoro\u2003Bo Lind</span><span class="ltx_personname">University of Tromso',
    ],
)
def test_arxivs_html_gives_the_authors_of_every_line(byline):
    page = f"""<html><body><article class="ltx_document"><h1 class="ltx_title_document">Lakes</h1>
        <div class="ltx_authors"><span class="ltx_personname">{byline}</span></div>
        <section class="ltx_section"><h2 class="ltx_title_section">Ice</h2><p class="ltx_p">It melts.</p>
        </section></article></body></html>"""
    assert read_latexml(html.fromstring(page))["authors"] == OKORO_AND_LIND


@pytest.mark.parametrize(
    "title",
    [
        "Published as a conference paper at ICLR 2015 DEEP LAKES",
        "Under review as a conference paper at ICLR 2021 DEEP LAKES",
        "IEEE TRANSACTIONS ON IMAGE PROCESSING, VOL. XX 1 DEEP LAKES",
        "DEEP LAKES A PREPRINT",
    ],
)
def test_any_record_loses_the_banner_in_its_title(title):
    assert Paper(id="p", title=title).title == "DEEP LAKES"


@pytest.mark.parametrize(
    "title",
    [
        "IEEE 802.11 IN PHASE 1 TRIALS",
        "THE LIFE OF A PREPRINT",
        "Published as a conference paper at ICLR 2015",
    ],
)
def test_a_title_that_only_resembles_a_banner_stays(title):
    assert Paper(id="p", title=title).title == title
