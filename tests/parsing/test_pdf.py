"""Test the PDF reader on PDFs that are generated here, so that their text and layout are known."""

import pytest
from reportlab.pdfgen.canvas import Canvas

from citelens.config.corpora import Synthetic
from citelens.demo.synthetic import generate_papers
from citelens.demo.typeset import write_html, write_pdf
from citelens.parsing.files import read_file
from citelens.parsing.limits import UnreadableError
from citelens.parsing.pdf import lines, pdfium
from citelens.parsing.record import Paper

LIBRARIES = pytest.mark.parametrize("library", ["pdfium", "pdfminer"])
FULL = "these words run on to the very edge of the narrow column"
TEXT, SMALL, BOLD, LARGE = ("Times-Roman", 10), ("Times-Roman", 8), ("Times-Bold", 10), ("Times-Bold", 12)
# Four columns on two pages. None is a blank line.
COLUMNS = [
    [
        *[(LARGE, "Abstract"), (TEXT, FULL), (TEXT, "and end."), None, (LARGE, "1 Introduction")],
        *[(TEXT, FULL)] * 8,
        *[(TEXT, f"{FULL[:-4]} pars-"), None, (SMALL, f"1 A footnote, and {FULL}.")],
    ],
    [
        *[
            (TEXT, "Model 0.1 0.2 0.3"),
            (TEXT, "Other 0.4 0.5 0.6"),
            None,
            (TEXT, f"Table 1: {FULL[:-9]}"),
            None,
        ],
        *[(TEXT, f"ing {FULL[4:]}"), *[(TEXT, FULL)] * 8, (TEXT, f"as in [1, 2] {FULL[13:]}")],
    ],
    [
        *[(TEXT, "to its end."), None, (LARGE, "2 Method"), None, (BOLD, "2.1 Trees"), *[(TEXT, FULL)] * 5],
        *[(TEXT, "and stop."), None, (LARGE, "Acknowledgments"), (TEXT, FULL), (TEXT, "with thanks.")],
    ],
    [
        *[
            (LARGE, "References"),
            (TEXT, "[1] A. Okoro. Parsing with trees and more"),
            (TEXT, "trees. Press, 2010."),
        ],
        *[(TEXT, "[2] B. Lind. Graphs of things. Press, 2012."), None, None, (LARGE, "A Proofs")],
        *[*[(TEXT, FULL)] * 4, (TEXT, "as claimed.")],
    ],
]


def typeset(path, row_by_row=False, **options):
    """Write a paper of two pages in two columns, with a running header, page numbers and line numbers."""
    canvas = Canvas(str(path), pagesize=(595, 842), **options)
    for page in range(2):
        items = [(800, 230, SMALL, "Journal of Made-Up Results"), (40, 295, TEXT, str(page + 1))]
        items += [(700 - 12 * row, 30, SMALL, f"{20 * page + row:03d}") for row in range(20)]
        if not page:
            items += [
                (760, 200, ("Times-Bold", 16), "Abstract Trees in Columns"),
                (735, 220, BOLD, "Ada Okoro, Bo Lind"),
            ]
        for left, column in zip((62, 306), COLUMNS[2 * page :], strict=False):
            items += [(700 - 12 * row, left, *line) for row, line in enumerate(column) if line]
        for y, x, font, text in sorted(items, key=lambda item: (-item[0], item[1])) if row_by_row else items:
            canvas.setFont(*font)
            canvas.drawString(x, y, text)
        canvas.showPage()
    canvas.save()
    return path


@LIBRARIES
@pytest.mark.parametrize("row_by_row", [False, True])
def test_two_columns_give_clean_prose_in_reading_order(tmp_path, library, row_by_row):
    paper = read_file(typeset(tmp_path / "p.pdf", row_by_row), library)
    assert (paper.title, paper.authors) == ("Abstract Trees in Columns", ["Ada Okoro", "Bo Lind"])
    assert paper.abstract == f"{FULL} and end."
    assert [(s.number, s.heading, s.level, s.appendix) for s in paper.sections] == [
        *[("1", "Introduction", 1, False), ("2", "Method", 1, False), ("2.1", "Trees", 2, False)],
        *[(None, "Acknowledgments", 1, False), ("A", "Proofs", 1, True)],
    ]
    (paragraph,) = paper.sections[0].paragraphs
    eight = " ".join([FULL] * 8)
    assert (
        paragraph.text
        == f"{eight} {FULL[:-4]} parsing {FULL[4:].strip()} {eight} as in [1, 2] {FULL[13:]} to its end."
    )
    assert [key for _, _, key in paragraph.cites] == ["b0", "b1"]
    assert [r.title for r in paper.references] == ["Parsing with trees and more trees", "Graphs of things"]


@LIBRARIES
def test_one_column_with_unnumbered_headings_and_superscripts(tmp_path, library):
    canvas = Canvas(str(tmp_path / "p.pdf"))
    text = canvas.beginText(70, 780)
    body = [(TEXT, f"{FULL} {FULL}")] * 3
    page = [
        (("Times-Bold", 16), "Cells in One Column"),
        (LARGE, "Abstract"),
        *body,
        (LARGE, "Results"),
        *body,
    ]
    page += [(TEXT, "as was shown"), (BOLD, "Cells divide"), *body, (LARGE, "References")]
    page += [
        (TEXT, f"{n}. Okoro A, Lind B. Cells of kind {'xyz'[n - 1]}. Cell Lett. 2010;3:1-9.")
        for n in (1, 2, 3)
    ]
    for font, line in page:
        text.moveCursor(0, 12 * (font != TEXT))
        text.setFont(*font, leading=12)
        if line == "as was shown":
            text.textOut(line)
            text.setFont("Times-Roman", 6, leading=12)
            text.setRise(4)
            text.textOut("1-3")
            text.setRise(0)
            text.setFont(*font, leading=12)
        text.textLine("." if line == "as was shown" else line)
    canvas.drawText(text)
    canvas.save()
    results, cells = read_file(tmp_path / "p.pdf", library).sections
    assert [(s.heading, s.level) for s in (results, cells)] == [("Results", 1), ("Cells divide", 2)]
    assert results.paragraphs[0].text.endswith("as was shown[1-3].")
    assert [key for _, _, key in results.paragraphs[0].cites] == ["b0", "b1", "b2"]


@pytest.mark.parametrize(("write", "name"), [(write_pdf, "p.pdf"), (write_html, "p.html")])
def test_the_demos_files_give_back_their_records(tmp_path, write, name):

    def essence(paper):
        titles = {reference.key: reference.title for reference in paper.references}
        body = [
            (
                s.heading,
                " ".join(p.text for p in s.paragraphs),
                [titles[c[2]] for p in s.paragraphs for c in p.cites],
            )
            for s in paper.sections
        ]
        return paper.title, paper.abstract, body

    for fields in list(generate_papers(Synthetic(papers=100, months=30)))[::4]:
        write(Paper(**fields), tmp_path / name)
        assert essence(read_file(tmp_path / name)) == essence(Paper(**fields))


@LIBRARIES
def test_unreadable_pdfs_give_their_reason(tmp_path, library, monkeypatch):
    def reason(path):
        with pytest.raises(UnreadableError) as caught:
            read_file(path, library)
        return str(caught.value)

    def pages_of(text):
        canvas = Canvas(str(tmp_path / "p.pdf"))
        for row in range(30):
            canvas.drawString(50, 700 - 14 * row, text)
        canvas.save()
        return tmp_path / "p.pdf"

    assert "no text" in reason(pages_of(""))
    assert "garbled" in reason(pages_of("¡§3±ºÆ(«®+×Þ¨" * 4))
    assert "encrypted" in reason(typeset(tmp_path / "p.pdf", encrypt="secret"))
    (tmp_path / "cut.pdf").write_bytes(typeset(tmp_path / "p.pdf").read_bytes()[:200])
    assert "corrupt" in reason(tmp_path / "cut.pdf")
    monkeypatch.setattr(lines, "MAX_PAGES", 1)
    assert "more than 1 pages" in reason(tmp_path / "p.pdf")


def test_invisible_text_without_a_position_does_not_cost_the_paper(tmp_path, monkeypatch):
    write_pdf(Paper(**next(generate_papers(Synthetic()))), file := tmp_path / "paper.pdf")
    expected, pages = read_file(file), pdfium.read_pages(file.read_bytes())
    pages[0].append(lines.Line("<latexit>", 10, 20, float("nan"), 0, "Courier", "Courier"))
    monkeypatch.setattr(pdfium, "read_pages", lambda _: pages)
    assert read_file(file) == expected
