"""Test the text layer and the reading order on generated PDFs that imitate journals' layouts."""

import pytest
from typesetting import FILLER, SMALL, TEXT, TITLES, Document, body_of, heading, numbered, prose, wrap

from citelens.parsing.pdf.superscripts import mark_superscripts
from citelens.parsing.prose.repair import SUPERSCRIPT, repair

LIBRARIES = pytest.mark.parametrize("library", ["pdfium", "pdfminer"])


@pytest.fixture
def document(tmp_path):
    return Document(tmp_path / "paper.pdf")


@LIBRARIES
@pytest.mark.parametrize("row_by_row", [False, True])
def test_three_columns_are_read_one_after_the_other(document, library, row_by_row):
    document.column(50, 660, [*heading("Introduction"), *prose(500)])
    document.new_page()
    columns = [prose(155, f"in column {name}.", repeats=8) for name in ("one", "two", "three")]
    places = [(row, index) for index, column in enumerate(columns) for row in range(len(column))]
    for row, index in sorted(places) if row_by_row else places:
        document.column(50 + 172 * index, 780 - 12 * row, [columns[index][row]])
    expected = " ".join(text for column in columns for _, _, text in column)
    assert body_of(document.read(library)).endswith(expected)


@LIBRARIES
@pytest.mark.parametrize("n_columns", [2, 3])
def test_a_list_that_begins_below_both_columns_comes_after_both(document, library, n_columns):
    bottom = document.column(50, 660, [*heading("Introduction"), *prose(240, "on the left.")])
    document.column(310, 636, prose(240, "on the right [1-12]."))
    top = document.column(50, bottom - 15, heading("References"))
    width, n_entries = 520 / n_columns, 12 // n_columns
    for index in range(n_columns):
        numbers = range(index * n_entries + 1, (index + 1) * n_entries + 1)
        document.column(50 + width * index, top - 8, numbered(width - 20, "{}.", numbers, numbers[0] - 1))
    paper = document.read(library)
    assert body_of(paper).endswith("on the right [1-12].")
    assert [reference.title for reference in paper.references] == TITLES


@LIBRARIES
def test_a_sidebar_stays_out_of_the_text(document, library):
    text = prose(380, repeats=8)
    document.column(170, 660, [*heading("Introduction"), *text])
    document.column(40, 640, wrap("This article is distributed under an open licence. " * 5, 115, SMALL))
    assert body_of(document.read(library)) == " ".join(line for _, _, line in text)


@LIBRARIES
def test_line_numbers_and_running_heads_are_dropped(document, library):
    pages = [
        wrap(f"On {day} the cores were sampled again. " * 20, 440) for day in ("Monday", "Tuesday", "Friday")
    ]
    document.column(90, 660, heading("Introduction"))
    for page, text in enumerate(pages):
        document.column(90, 835, [(SMALL, 0, f"Journal of Lakes 12, page {page + 1} of 3")])
        for row, line in enumerate(text):
            document.column(66, 630 - 12 * row, [(TEXT, 0, str(100 + 20 * page + row))])
            document.column(90, 630 - 12 * row, [line])
        document.new_page()
    assert body_of(document.read(library)) == " ".join(line for text in pages for _, _, line in text)


@LIBRARIES
def test_the_clipped_text_of_an_embedded_page_is_not_read(document, library):
    text = prose(480)
    document.column(60, 660, [*heading("Introduction"), *text])
    canvas = document.canvas
    canvas.beginForm("figure", 60, 100, 500, 300)  # Only this part of the embedded page shows.
    document.column(55, 633, wrap(f"A draft says that {FILLER} twice. " * 9, 500))
    canvas.endForm()
    canvas.doForm("figure")
    assert body_of(document.read(library)) == " ".join(line for _, _, line in text)


@LIBRARIES
@pytest.mark.parametrize(
    ("initial", "rest", "opening"), [("V", "ARVES form", "VARVES form"), ("A", "grain", "A grain")]
)
def test_a_drop_cap_joins_its_line(document, library, initial, rest, opening):
    document.column(60, 660, heading("Introduction"))
    beside = wrap(f"{rest} {FILLER} {FILLER} {FILLER}", 455)[:2]
    document.column(60, 628, [(font, 24, text) for font, _, text in beside] + prose(480))
    document.column(60, 640, [(("Times-Roman", 30), 0, initial)])
    assert body_of(document.read(library)).startswith(f"{opening} the cores")


def test_methods_in_smaller_type_are_prose(document):
    methods = [*heading("Methods"), *prose(480, "in small type.", ("Times-Roman", 8.5))]
    document.column(60, 660, [*heading("Introduction"), *prose(480, repeats=20)])
    document.new_page()
    document.column(60, 780, [*prose(480), *methods])
    assert body_of(document.read()).endswith("in small type.")


@pytest.mark.parametrize(
    ("text", "marked"),
    [
        ("in NSCLC.^7-^9 and", ["7-9"]),
        ("as of 2019^1^2, we", ["12"]),
        ("trees^3e^5 and more ^8", ["3–5", "8"]),
        ("10^5 cells of 3 cm^2 with R^2 by ^1^3C and Ca^2+ per min-^1", []),
        ("trees[^1,^2]", []),
    ],
)
def test_citations_are_told_from_exponents_and_isotopes(text, marked):
    carets = [offset for offset, char in enumerate(text) if char == "^"]  # Each raises the digit after it.
    raised = {offset - index for index, offset in enumerate(carets)}
    result = mark_superscripts(text.replace("^", ""), raised.__contains__)
    assert [found[1:-1] for found in SUPERSCRIPT.findall(result)] == marked


def test_private_use_ligatures_are_restored_from_their_words():
    text = "a signi\ue103cant \ue103rst shi\ue09d a\ue09der the in\ue104ux, in soluƟon \uf0b7 at Ōita"
    assert repair(text).split() == [
        "a",
        "significant",
        "first",
        "shift",
        "after",
        "the",
        "influx,",
        "in",
        "solution",
        "at",
        "Ōita",
    ]
