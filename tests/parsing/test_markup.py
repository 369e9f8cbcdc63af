"""Test the HTML and XML readers on small documents, and the reasons that they give for refusing a file."""

import gzip
import zipfile

import pytest

from citelens.parsing.files import read_file
from citelens.parsing.limits import UnreadableError

LATEXML = """<html><body><div id="watermark-tr">arXiv:2004.00588v2 [cs.CL]</div><article class="ltx_document">
<h1 class="ltx_title ltx_title_document">Naïve trees<span class="ltx_note">thanks</span></h1>
<div class="ltx_authors"><span class="ltx_personname">Ada Okoro<sup>1</sup>, Bo Lind<br>A Place</span></div>
<div class="ltx_abstract"><h6 class="ltx_title_abstract">Abstract</h6><p class="ltx_p">We parse.</p></div>
<section class="ltx_section"><h2 class="ltx_title ltx_title_section"><span class="ltx_tag_section">1 </span>Start</h2>
<div class="ltx_para"><p class="ltx_p">Let <math alttext="x^2"><mi>x</mi><annotation>x^2</annotation></math>
<span class="ltx_ERROR">\\odd</span> be <cite>[<a href="https://example.org/p#bib.bib1">1</a>]</cite>.</p></div>
<figure class="ltx_figure"><figcaption>From <a href="#bib.bib1">1</a></figcaption></figure>
<section class="ltx_subsection"><h3 class="ltx_title_subsection"><span class="ltx_tag_subsection">1.1</span> More</h3>
</section></section>
<section class="ltx_bibliography"><ul><li class="ltx_bibitem" id="bib.bib1"><span class="ltx_bibblock">A. Okoro.</span>
<span class="ltx_bibblock">Trees vs. Graphs. Again.</span><span class="ltx_bibblock">Press, 2010.</span></li></ul></section>
<section class="ltx_appendix"><h2 class="ltx_title_appendix"><span class="ltx_tag_appendix">Appendix A </span>Proofs</h2>
</section></article></body></html>"""

REFS = "".join(
    f'<ref id="c{n}"><mixed-citation><string-name><surname>Okoro</surname>, <given-names>A.</given-names>'
    f"</string-name> <year>2010</year> <article-title>Cells {n}</article-title></mixed-citation></ref>"
    for n in range(1, 5)
)
JATS = f"""<?xml version="1.0"?><!DOCTYPE article SYSTEM "absent.dtd"><article><front><article-meta>
<article-id pub-id-type="doi">10.1101/2020.04.07.000001</article-id><article-version>1.2</article-version>
<title-group><article-title>On <italic>cells</italic></article-title></title-group>
<abstract><title>Abstract</title><p>They divide.</p></abstract></article-meta></front>
<body><sec><title>Results</title><p>&alpha; cells <xref ref-type="bibr" rid="c1">1</xref>–<xref ref-type="bibr"
rid="c3">3</xref><fig><caption><p>No prose.</p></caption></fig> divide.</p></sec></body>
<back><sec><title>Methods</title><p>As in <xref ref-type="bibr" rid="c2">2-4</xref>.</p></sec>
<ref-list>{REFS}</ref-list><app-group><app><title>Extra</title><p>More.</p></app></app-group></back></article>"""

HIGHWIRE = """<html><head><meta name="citation_title" content="On cells"><meta name="DC.Date" content="2014-01-10">
</head><body><div class="article fulltext-view"><div class="section abstract"><h2>Abstract</h2><p>They divide.</p></div>
<div class="section"><h2>Results</h2><div class="subsection"><h3>Growth</h3><p>See <a class="xref-bibr"
href="#ref-1">Okoro, 2010</a>.</p><div class="fig"><p>No prose.</p></div></div></div><div class="section ref-list"><ol><li>
<a id="ref-1"></a><div class="cit" data-doi="10.1/x"><cite><span class="cit-name-surname">Okoro</span> A.
<span class="cit-article-title">Cells</span>. <span class="cit-pub-date">2010</span></cite></div></li></ol></div></div>"""

TEI = """<TEI xmlns="http://www.tei-c.org/ns/1.0"><teiHeader><fileDesc><titleStmt><title>Trees</title></titleStmt>
</fileDesc></teiHeader><text><body><div><head n="2.1.">Start</head><p>See <ref type="bibr" target="#b0">[1]</ref>.</p>
<formula xml:id="f">x</formula><formula xml:id="f">y</formula></div></body><back><div type="annex"><div><head>Proofs</head>
</div></div><div type="references"><listBibl><biblStruct xml:id="b0"><analytic><title>Graphs</title><author><persName>
<forename>A</forename><surname>Okoro</surname></persName></author></analytic><monogr><title>Press</title><imprint>
<date when="2010-05"/></imprint></monogr></biblStruct></listBibl></div></back></text></TEI>"""


def read(tmp_path, content, name="paper.pdf"):
    """Read the content from a file. It is named as a PDF, since the content alone must choose the reader."""
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_file(tmp_path / name)


def outline(paper):
    return [(s.number, s.heading, s.level, s.appendix) for s in paper.sections]


def prose(paper):
    """Return each paragraph of running text with the keys of the references that it cites."""
    return [(p.text, [c[2] for c in p.cites]) for s in paper.sections for p in s.paragraphs if not p.aside]


def test_latexml(tmp_path):
    paper = read(tmp_path, LATEXML)
    assert (paper.title, paper.authors, paper.abstract) == (
        "Naïve trees",
        ["Ada Okoro", "Bo Lind"],
        "We parse.",
    )
    assert (paper.arxiv, paper.version) == ("2004.00588", 2)
    assert outline(paper) == [("1", "Start", 1, False), ("1.1", "More", 2, False), ("A", "Proofs", 1, True)]
    assert prose(paper) == [("Let $x^2$ be [1].", ["bib.bib1"])]
    assert [(p.text, p.cites) for p in paper.sections[0].paragraphs if p.aside] == [
        ("From 1", [(5, 6, "bib.bib1")])
    ]
    assert [(r.title, r.year) for r in paper.references] == [("Trees vs. Graphs. Again", 2010)]


def test_jats_with_methods_in_the_back_matter_and_ranges(tmp_path):
    paper = read(tmp_path, JATS)
    assert (paper.title, paper.abstract, paper.month, paper.version) == (
        "On cells",
        "They divide.",
        "2020-04",
        2,
    )
    assert outline(paper) == [
        (None, "Results", 1, False),
        (None, "Methods", 1, False),
        (None, "Extra", 1, True),
    ]
    assert prose(paper)[:2] == [
        ("α cells 1–3 divide.", ["c1", "c2", "c3"]),
        ("As in 2-4.", ["c2", "c3", "c4"]),
    ]
    assert (paper.references[0].authors, paper.references[0].title) == (["A. Okoro"], "Cells 1")


def test_meca_and_compressed_files_give_their_article_and_unpack_nothing(tmp_path):
    (tmp_path / "in").mkdir()
    with zipfile.ZipFile(tmp_path / "in/paper.meca", "w") as archive:
        archive.writestr("../outside.txt", "x")
        archive.writestr("content/1.xml", JATS)
    packed = read_file(tmp_path / "in/paper.meca")
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["in", "paper.meca"]
    assert packed == read(tmp_path, JATS) == read(tmp_path, gzip.compress(JATS.encode()), "paper.xml.gz")


def test_highwire(tmp_path):
    paper = read(tmp_path, HIGHWIRE)
    assert (paper.title, paper.abstract, paper.month) == ("On cells", "They divide.", "2014-01")
    assert outline(paper) == [(None, "Results", 1, False), (None, "Growth", 2, False)]
    assert prose(paper) == [("See Okoro, 2010.", ["ref-1"])]
    assert [(r.title, r.year, r.doi) for r in paper.references] == [("Cells", 2010, "10.1/x")]


def test_tei(tmp_path):
    paper = read(tmp_path, TEI, "1512.03385v3.grobid.tei.xml")
    assert (paper.id, paper.version, paper.title) == ("1512.03385", 3, "Trees")
    assert outline(paper) == [("2.1", "Start", None, False), (None, "Proofs", None, True)]
    assert prose(paper) == [("See [1].", ["b0"])]
    assert [(r.title, r.authors, r.year) for r in paper.references] == [("Graphs", ["A Okoro"], 2010)]


def test_outside_entities_are_never_loaded(tmp_path):
    (tmp_path / "secret").write_text("SECRET")
    declared = JATS.replace(
        'SYSTEM "absent.dtd"', f'[<!ENTITY alpha SYSTEM "{(tmp_path / "secret").as_uri()}">]'
    )
    assert "SECRET" not in read(tmp_path, declared).model_dump_json()


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        ("", "empty"),
        ("<!DOCTYPE html><html><title>Sign in</title><form></form></html>", "a web page .'Sign in'."),
        ('<article class="ltx_document"></article>', "only a fragment"),
        (
            LATEXML.replace("<body>", '<body><a class="ar5iv-severity-fatal"></a>'),
            "conversion to HTML failed",
        ),
        (HIGHWIRE.replace("fulltext-view", "abstract-view"), "only the abstract"),
        (JATS[:900], "XML is damaged"),
        ("<feed><entry/></feed>", "neither JATS nor TEI"),
        (
            JATS.replace("divide.</p></sec>", "<b>" * 300 + "</b>" * 300 + "</p></sec>"),
            "nested more than 256",
        ),
        (LATEXML.replace("Let ", "<span>" * 3000), "nested more than 256"),
        ("PK\x03\x04 cut short", "archive cannot be opened"),
        ("Access denied. " * 30, "not a paper"),
    ],
    ids=lambda value: value[:20],
)
def test_what_is_no_paper_gives_its_reason(tmp_path, content, reason):
    with pytest.raises(UnreadableError, match=reason):
        read(tmp_path, content)


def test_a_file_beyond_its_limit_is_refused(tmp_path):
    with pytest.raises(UnreadableError, match="larger than 5 MB"):
        read(tmp_path, "word " * 2**21, "paper.txt")
