"""A Word document gives its paper, whether it uses styles and reference managers or is typed by hand."""

import base64
import json
import zipfile
from xml.sax.saxutils import escape

import pytest

from citelens.parsing.files import read_file
from citelens.parsing.limits import UnreadableError

NAMESPACE = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
# Word translates a style's id, but not its name.
STYLES = "".join(
    f'<w:style w:styleId="{identifier}"><w:name w:val="{name}"/></w:style>'
    for identifier, name in {"Titel": "Title", "U1": "heading 1", "U2": "heading 2"}.items()
)
ENTRIES = [
    "Okoro A, Lind B. On the growth of trees. Tree Lett. 2010;4:1-9.",
    "Wu C. Fog on the coast. Weather. 2012;7:22-30.",
]
ITEM = {
    "title": "On the growth of trees",
    "author": [{"family": "Okoro", "given": "Ada"}],
    "issued": {"date-parts": [["2010"]]},
    "DOI": "10.1000/trees",
}
CSL = json.dumps({"citationItems": [{"id": 7, "itemData": ITEM}]})
ENDNOTE = (
    "<EndNote><Cite><record><contributors><authors><author>Okoro, Ada</author></authors></contributors><titles>"
    "<title>On the growth of trees</title></titles><dates><year>2010</year></dates>"
    "<electronic-resource-num>10.1000/trees</electronic-resource-num></record></Cite></EndNote>"
)


def run(text, properties=""):
    return f"<w:r><w:rPr>{properties}</w:rPr><w:t>{escape(text)}</w:t></w:r>"


def raised(text):
    return run(text, '<w:vertAlign w:val="superscript"/>')


def para(*parts, style="", properties=""):
    runs = "".join(part if part.startswith("<") else run(part) for part in parts)
    return f'<w:p><w:pPr><w:pStyle w:val="{style}"/>{properties}</w:pPr>{runs}</w:p>'


def bold(text):
    return para(run(text, "<w:b/>"))


def field(instruction, result, data="", nested=""):
    halves = (instruction[:25], instruction[25:])
    code = "".join(f"<w:r><w:instrText>{escape(half)}</w:instrText></w:r>" for half in halves)
    begin = f'<w:r><w:fldChar w:fldCharType="begin"><w:fldData>{data}</w:fldData></w:fldChar></w:r>'
    printed = '<w:r><w:fldChar w:fldCharType="separate"/></w:r>' + run(result) if result else ""
    return f'{begin}{code}{nested}{printed}<w:r><w:fldChar w:fldCharType="end"/></w:r>'


def encoded(text):
    return base64.b64encode(text.encode()).decode()


def read(folder, *paragraphs, footnotes=""):
    with zipfile.ZipFile(folder / "draft.docx", "w", zipfile.ZIP_DEFLATED) as archive:
        body = "".join(paragraphs)
        archive.writestr("word/document.xml", f"<w:document {NAMESPACE}><w:body>{body}</w:body></w:document>")
        archive.writestr("word/styles.xml", f"<w:styles {NAMESPACE}>{STYLES}</w:styles>")
        archive.writestr("word/footnotes.xml", f"<w:footnotes {NAMESPACE}>{footnotes}</w:footnotes>")
    return read_file(folder / "draft.docx")


def markers(paper):
    paragraphs = [paragraph for section in paper.sections for paragraph in section.paragraphs]
    return [(p.text[start:end], key) for p in paragraphs for start, end, key in p.cites]


def test_a_styled_document_is_read_with_its_changes_accepted(tmp_path):
    paper = read(
        tmp_path,
        para("Running head: FOG"),
        para("Fog and pines", style="Titel"),
        para("Ada Okoro", raised("a,*"), " and Bo van Lind", raised("b")),
        para(raised("a"), "Tree Works, Fog City"),
        para("Abstract", style="U1"),
        para("Fog helps pines."),
        para("Keywords: fog, pines"),
        para("Why fog", style="U1"),
        para(
            "Pines grow ",
            f"<w:del>{run('slowly')}</w:del>",
            f"<w:ins>{run('fast')}</w:ins>",
            properties="<w:rPr><w:del/></w:rPr>",
        ),
        para(" (Okoro and Lind, 2010).", '<w:r><w:footnoteReference w:id="2"/></w:r>'),
        para("Sites", style="U2"),
        para("References", style="U1"),
        *map(para, ENTRIES),
        para("Figure 1. A map after Wu (2012)."),
        para("Appendix A", style="U1"),
        footnotes=f'<w:footnote w:id="2">{para("But see Wu (2012).")}</w:footnote>',
    )
    assert (paper.id, paper.format, paper.title, paper.abstract) == (
        "draft",
        "docx",
        "Fog and pines",
        "Fog helps pines.",
    )
    assert paper.authors == ["Ada Okoro", "Bo van Lind"]
    assert [(s.heading, s.level, s.appendix) for s in paper.sections] == [
        ("Why fog", 1, False),
        ("Sites", 2, False),
        ("Appendix A", 1, True),
    ]
    assert [(p.text, p.aside) for p in paper.sections[0].paragraphs] == [
        ("Pines grow fast (Okoro and Lind, 2010).", False),
        ("But see Wu (2012).", True),
    ]
    assert [reference.title for reference in paper.references] == [
        "On the growth of trees",
        "Fog on the coast",
    ]
    assert [key for _, key in markers(paper)] == ["b0", "b1", "b1"]


def test_a_document_without_styles_is_read_by_its_bold_lines_and_superscripts(tmp_path):
    paper = read(
        tmp_path,
        *(bold("Fog and pines"), para("Ada Okoro, MD; Bo Lind, PhD"), bold("Abstract")),
        *(bold("Background"), para("Fog is wet."), bold("Conclusions"), para("It helps.")),
        *(bold("Background"), para("Pines grow.", raised("1,"), raised("2"), " Slowly.", raised("2"))),
        *(para("Methods"), bold("Study sites"), para("Two slopes."), bold("References")),
        *(para(entry, properties="<w:numPr/>") for entry in ENTRIES),
    )
    assert (paper.authors, paper.abstract) == (["Ada Okoro", "Bo Lind"], "Fog is wet. It helps.")
    assert [(s.heading, s.level) for s in paper.sections] == [
        ("Background", 1),
        ("Methods", 1),
        ("Study sites", 2),
    ]
    assert markers(paper) == [("[1,2]", "b0"), ("[1,2]", "b1"), ("[2]", "b1")]


@pytest.mark.parametrize(
    "citation",
    [
        field(f" ADDIN ZOTERO_ITEM CSL_CITATION {CSL} ", "(1)"),
        field(f"ADDIN CSL_CITATION {CSL}", "(1)"),
        f'<w:sdt><w:sdtPr><w:tag w:val="MENDELEY_CITATION_v3_{encoded(CSL)}"/></w:sdtPr><w:sdtContent>{run("(1)")}</w:sdtContent></w:sdt>',
        field(f" ADDIN EN.CITE {ENDNOTE}", "(1)"),
        field(" ADDIN EN.CITE ", "(1)", nested=field(" ADDIN EN.CITE.DATA ", "", encoded(ENDNOTE + "\0"))),
    ],
    ids=["Zotero", "Mendeley Desktop", "Mendeley Cite", "EndNote", "EndNote's data"],
)
@pytest.mark.parametrize("entries", [[], ENTRIES], ids=["no list", "a list"])
def test_fields_give_exact_references_beside_typed_ones(tmp_path, citation, entries):
    text = para("Pines grow ", citation, " in fog (Wu, 2012), as said ", citation, ".")
    paper = read(tmp_path, para("Fog"), para("Introduction"), text, para("References"), *map(para, entries))
    assert paper.sections[0].paragraphs[0].text == "Pines grow (1) in fog (Wu, 2012), as said (1)."
    assert [reference.doi for reference in paper.references] == ["10.1000/trees", None][: len(entries) or 1]
    typed = [("Wu, 2012", "b1")] if entries else []
    assert markers(paper) == [("(1)", "b0"), *typed, ("(1)", "b0")]


def test_a_damaged_field_is_linked_by_its_printed_text(tmp_path):
    text = para("In fog ", field('ADDIN ZOTERO_ITEM CSL_CITATION {"citationItems": [', "(Wu, 2012)"))
    paper = read(tmp_path, para("Fog"), para("Introduction"), text, para("References"), *map(para, ENTRIES))
    assert markers(paper) == [("Wu, 2012", "b1")]


@pytest.mark.parametrize(("padding", "message"), [(0, "has no text"), (51 * 2**20, "larger than 50 MB")])
def test_an_empty_or_inflated_document_is_refused(tmp_path, padding, message):
    with pytest.raises(UnreadableError, match=message):
        read(tmp_path, " " * padding)
