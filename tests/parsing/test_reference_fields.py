"""Test the fields that are read from printed references and from JATS, and linking without a title."""

import json

import pytest

from citelens.corpus.works import locator
from citelens.parsing.markup.documents import read_xml
from citelens.parsing.prose.cites import link_markers
from citelens.parsing.prose.entries import read_entries, read_entry
from citelens.parsing.workers import parse_files


@pytest.mark.parametrize(
    ("entry", "venue"),
    [
        ("A. Okoro and B. Lind, Phys. Rev. D 46, 623 (2010).", "Phys. Rev. D"),
        ("A. Okoro, B. Lind, J. Power Sources 2010, 46, 623.", "J. Power Sources"),
        ("A. Okoro, B. Lind, Nano Lett. 2010, 46, 623–630.", "Nano Lett."),
        (
            "a) A. Okoro and B. Lind, Angew. Chem., Int. Ed., 2010, 46, 623; b) C. Wu, Nature, 2011, 4, 5.",
            "Angew. Chem., Int. Ed.",
        ),
        ("Okoro, A. & Lind, B. 2010, Icarus, 46, 623", "Icarus"),
        ("Okoro A and Lind B, 2010 J. Math. Phys. 46 623", "J. Math. Phys."),
        ("Okoro, A. & Lind, B. Nature 46, 623 (2010).", "Nature"),
    ],
)
def test_an_entry_without_a_title_keeps_its_journal_and_has_its_papers_locator(entry, venue):
    reference = read_entry(entry, "b0")
    assert (reference.title, reference.venue, len(reference.authors)) == ("", venue, 2)
    paper = {"authors": ["Ada Okoro"], "year": 2010, "volume": "46", "page": "623"}
    assert locator(reference.model_dump()) == locator(paper) != ""


@pytest.mark.parametrize(
    "title", ["Oils of Salvia alba L. grown in clay", "Why lakes? A survey, 2002", "Deep Lakes"]
)
@pytest.mark.parametrize(
    "style",
    [
        "Okoro A, Gaerrang, Lind B. {}. Lake Res. 2010 Mar 3;46(2):623-30. PMID: 123",
        "Okoro, A.; Lind, B.; et al. {}. J. Lake Res. 2010, 46, 623–630. [CrossRef]",
        "Okoro, A. et al. {}. Sci. Rep. 46, 623 (2010).",
        "A. Okoro, B. Lind, {}, Appl. Limnol. 46 (2) (2010) 623–630.",
        "Okoro, A., & Lind, B. (2010). {}. Journal of Lakes, 46(2), 623–630.",
    ],
)
def test_a_title_runs_up_to_its_journal(style, title):
    reference = read_entry(style.format(title), "b0")
    assert (reference.title, reference.year, reference.volume, reference.page) == (title, 2010, "46", "623")


@pytest.mark.parametrize("source", [", Bern: Haupt", ". In: Zeitschrift für Seen 3: 1-9", ", Bern 2010"])
def test_a_german_title_keeps_its_subtitle(source):
    title = "Seen im Wandel. Eine Studie zum Schlamm"
    assert read_entry(f"Okoro, Ada/Bo Lind, 2010: {title}{source}", "b0").title == title


@pytest.mark.parametrize(
    "ending",
    ["10.1000/j.lake.04. 007 PMID: 1", "10.1000/j.lake.04.007PMID: 1", "10. 1000/j.lake.04.007. 2010."],
)
def test_a_doi_is_whole_across_a_lines_end(ending):
    assert read_entry(f"A. Okoro. Lakes. doi: {ending}", "b0").doi == "10.1000/j.lake.04.007"


@pytest.mark.parametrize(
    "entry",
    [
        "TREE Collaboration, A. Okoro et al., arXiv:1506.00962.",
        "A. Okoro arXiv:1506.00962 [hep-ph].",
        "A. Okoro, Yu.A.Lind and B. Wu, Phys. Rev. Lett., submitted.",
        "A. Okoro, Ph.D. thesis, University of Trees (2000).",
        "A. Okoro et al., in Symposium on Trees (2010) pp. 1392–1395.",
    ],
)
def test_no_title_is_invented_where_the_entry_has_no_locator_either(entry):
    reference = read_entry(entry, "b0")
    assert (reference.title, reference.authors[0]) == ("", "A. Okoro")


def test_dashes_repeat_the_authors_and_junior_is_no_author():
    first, second = read_entries(
        ["Moss AB, Reed Jr. CD, and Lake EF, Jr. 1998. Silt.", "———. 2005. Clay. Press."]
    )
    assert first.authors == second.authors == ["Moss AB", "Reed Jr. CD", "Lake EF, Jr."]
    assert (second.year, second.title, second.text) == (2005, "Clay", "———. 2005. Clay. Press.")


def test_parts_of_an_entry_are_cited_but_an_index_is_not():
    references = read_entries(["x"] * 3)
    (paragraph,) = link_markers(["As in [1a,c, 3], we plot t[2]."], references, ["1", "2", "3"])
    assert [key for _, _, key in paragraph.cites] == ["b0", "b2"]


def article(doi, marker):
    references = "".join(
        f'<ref id="r{n}"><mixed-citation><source>Lake Res</source> <volume>{n}</volume>, <fpage>11</fpage>'
        "</mixed-citation></ref>"
        for n in (1, 2, 3)
    )
    return (
        f'<article><front><article-meta><article-id pub-id-type="doi">{doi}</article-id></article-meta></front>'
        f"<body><p>As in {marker}.</p></body><back><ref-list>{references}</ref-list></back></article>"
    )


def test_jats_with_a_dtd_links_each_number_and_takes_no_journal_for_a_title(tmp_path):
    (tmp_path / "jats.dtd").write_text("This is no DTD, and must not be read.")
    for address in ("http://dtd.invalid/jats.dtd", tmp_path / "jats.dtd"):
        doctype = f'<!DOCTYPE article PUBLIC "-//NLM//DTD" "{address}">'
        fields = read_xml(
            (doctype + article("10.1000/1", '<xref ref-type="ref" rid="r2">2,3</xref>')).encode()
        )
        assert [key for _, _, key in fields["sections"][0].paragraphs[0].cites] == ["r2", "r3"]
    reference = fields["references"][0]
    assert (reference.title, reference.venue, reference.volume, reference.page) == ("", "Lake Res", "1", "11")


def test_each_article_of_a_set_is_a_paper_and_a_damaged_one_fails_alone(tmp_path):
    articles = [article("10.1000/1", "&alpha;"), article("10.1000/2", "<b>"), article("10.1000/3", "that")]
    (path := tmp_path / "set.xml").write_text(f"<pmc-articleset>{''.join(articles)}</pmc-articleset>")
    first, damaged, last = parse_files([("set.xml", path)], "pdfium", 1)
    assert [json.loads(result.record)["id"] for result in (first, last)] == ["10.1000/1", "10.1000/3"]
    assert "damaged" in damaged.error
