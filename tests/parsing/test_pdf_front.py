"""Test the title, authors, abstract, DOI, date and headings on journal pages that are generated here."""

import re

import pytest
from reportlab.pdfgen.canvas import Canvas

from citelens.parsing.files import read_file

LIBRARIES = pytest.mark.parametrize("library", ["pdfium", "pdfminer"])
TEXT, BOLD, ITALIC = ("Times-Roman", 10), ("Times-Bold", 10), ("Times-Italic", 10)
SMALL, SMALL_BOLD, NOTE = ("Helvetica", 9), ("Helvetica-Bold", 9), ("Helvetica", 7)
HEADING, NAMES, LARGE = ("Helvetica-Bold", 12), ("Helvetica", 11), ("Helvetica-Bold", 17)
RAISED = ("Helvetica", 7, 4)  # The third value is the rise above the baseline.
TITLE = "Winter mixing in shallow lakes"
FULL = "Water in the lakes was sampled at three depths in each of the months, and the oxygen in it was"
PARAGRAPH = [(TEXT, FULL), *[(TEXT, FULL.lower())] * 5, (TEXT, "measured at once.")]
SUMMARY = "We follow the mixing of twelve shallow lakes through the winter, and relate it to the wind"
ABSTRACT = [(SMALL, SUMMARY), (SMALL, SUMMARY.lower()), (SMALL, "and to the ice.")]
OPENING = [(LARGE, TITLE), None, (NAMES, "Ada Okoro, Bo Lind"), None]
BODY = [None, (HEADING, "Introduction"), *PARAGRAPH * 3]


def block(lines, x=150, y=740):
    """Return lines one under another. A line alternates fonts and texts, and None is a blank line."""
    return [(x, y - 12 * row, line) for row, line in enumerate(lines) if line]


def front(*more):
    return [*block([*OPENING, (SMALL_BOLD, "Abstract"), *ABSTRACT, *BODY]), *more]


def note(*texts, x=150, y=80):
    return [(x, y - 9 * row, (NOTE, text)) for row, text in enumerate(texts)]


@pytest.fixture
def read(tmp_path):
    def write_and_read(*pages, library="pdfium", sideways="", title="", subject="", bookmarks=(), xmp=""):
        canvas = Canvas(str(tmp_path / "p.pdf"))
        canvas.setTitle(title)
        canvas.setSubject(subject)
        canvas.bookmarkPage("start")
        for number, (name, level) in enumerate(bookmarks):
            canvas.bookmarkPage(str(number))
            canvas.addOutlineEntry(name, str(number), level)
        canvas.saveState()
        canvas.rotate(90)
        canvas.drawString(250, -30, sideways)
        canvas.restoreState()
        for page in [*pages, block(PARAGRAPH * 4)]:
            for x, y, line in page:
                text = canvas.beginText(x, y)
                for (font, size, *rise), words in zip(line[::2], line[1::2], strict=True):
                    text.setFont(font, size)
                    text.setRise(sum(rise))
                    text.textOut(words)
                text.setRise(0)
                canvas.drawText(text)
            canvas.showPage()
        (tmp_path / "p.pdf").write_bytes(canvas.getpdfdata() + f"%{xmp}\n".encode() * bool(xmp))
        return read_file(tmp_path / "p.pdf", library)

    return write_and_read


@LIBRARIES
def test_a_journals_first_page(read, library):
    names = (NAMES, "Ada Okoro", RAISED, "a", NAMES, ", Bo van der Lind", RAISED, "b,*", NAMES, ", Maria Sol")
    page = [
        *note("Limnologia 12 (2021) 101-119", x=250, y=815),
        (260, 780, (("Times-Bold", 26), "Limnologia")),
        *block([(LARGE, "Research Article"), None, (LARGE, TITLE), None, names, (NAMES, "Paz Roy, PhD")]),
        *note("a Lake Institute, Oslo", "b University of Tromso", y=660),
        *note("Edited by:", "Cy Dunn", "Received 3 May 2020", "Published 9 November 2020", x=30, y=630),
        *block([*ABSTRACT, (SMALL, "Keywords: lakes, ice"), *BODY], y=630),
        *note("https://doi.org/10.1234/limn.2020.77", y=40),
    ]
    paper = read(page, library=library, sideways="Downloaded on 4 March 2024 by a library")
    assert paper.title == TITLE
    assert paper.authors == ["Ada Okoro", "Bo van der Lind", "Maria Sol Paz Roy"]
    assert paper.abstract == f"{SUMMARY} {SUMMARY.lower()} and to the ice."
    assert (paper.doi, paper.month, paper.venue) == ("10.1234/limn.2020.77", "2020-11", "Limnologia")
    assert [section.heading for section in paper.sections] == ["Introduction"]


def test_a_cover_sheet_gives_way_to_the_papers_own_page(read):
    terms = [(SMALL, "Terms of use: this copy is for study, and may not be passed on to anyone else")] * 4
    cover = block([(("Helvetica-Bold", 24), "University of Tromso"), None, None, *terms])
    paper = read(cover, front())
    assert (paper.title, paper.authors) == (TITLE, ["Ada Okoro", "Bo Lind"])
    assert paper.abstract.startswith(SUMMARY)


def test_the_files_title_counts_only_where_the_page_prints_it(read):
    assert read(front(), title="Template for our journal's authors").title == TITLE
    page = block([(LARGE, TITLE), None, (NAMES, "a study of twelve basins"), None, *OPENING[2:], *BODY])
    assert read(page, title=f"{TITLE}: a study of twelve basins").title == f"{TITLE} a study of twelve basins"


def test_a_structured_abstract_is_whole_and_opens_no_section(read):
    parts = [
        line
        for label in ("Background", "Methods", "Results", "Conclusions")
        for line in (None, (SMALL_BOLD, f"{label}: ", SMALL, SUMMARY), (SMALL, "and to the ice."))
    ]
    paper = read(block([*OPENING, *parts, None, (HEADING, "Background"), *PARAGRAPH * 3]))
    assert paper.abstract.startswith("Background: We") and paper.abstract.count("and to the ice.") == 4
    assert [section.heading for section in paper.sections] == ["Background"]


def test_an_abstract_goes_on_after_the_first_pages_footnote(read):
    first = [*block([*OPENING, (SMALL_BOLD, "Abstract"), *ABSTRACT[:2]]), *note("Copyright 2020 the authors")]
    paper = read(first, block([*ABSTRACT[1:], *BODY]))
    assert paper.abstract == f"{SUMMARY} {SUMMARY.lower()} {SUMMARY.lower()} and to the ice."


def test_a_paper_that_opens_with_its_body_has_no_abstract(read):
    paper = read(block([*OPENING, *PARAGRAPH * 3]))
    assert paper.abstract == "" and paper.sections[0].paragraphs[0].text.startswith(FULL)


@LIBRARIES
@pytest.mark.parametrize(
    ("stamp", "expected"),
    [
        ("arXiv:2004.07180v3 [cs.CL] 20 Jan 2021", ("2004.07180", 3, "2020-04", "2021-01")),
        ("arXiv:hep-th/9901001v2 5 Mar 1999", ("hep-th/9901001", 2, "1999-01", "1999-03")),
    ],
)
def test_arxivs_stamp_dates_the_paper_and_its_version(read, library, stamp, expected):
    paper = read(front(), sideways=stamp, library=library)
    assert (paper.arxiv, paper.version, paper.month, paper.version_month) == expected


def test_a_revised_preprint_is_dated_by_its_first_version(read):
    banner = (
        "bioRxiv preprint doi: https://doi.org/10.1101/2020.03.25.008805; this version posted June 7, 2021."
    )
    paper = read(front(*note(banner, x=40, y=825)))
    assert (paper.doi, paper.month, paper.version_month) == (
        "10.1101/2020.03.25.008805",
        "2020-03",
        "2021-06",
    )


@pytest.mark.parametrize(
    ("texts", "month", "year"),
    [
        (
            ["Proceedings of the Lake Meeting, pages 1-9", "Oslo, October 31 - November 4, 2018."],
            "2018-10",
            2018,
        ),
        (["Lake Letters, Vol. 4, No. 2, March 2019"], "2019-03", 2019),
        (["Received 2 May 2019; accepted for publication 3 June 2019", "© 2020 The Authors"], None, 2020),
        (["Published online: 03-12-2016"], None, 2016),  # The day and the month cannot be told apart.
        (["Downloaded from a publisher on 4 March 2024, doi service"], None, None),
        (["Preprint submitted to Lake Letters, May 4, 2021"], None, None),
        (["JOURNAL OF LATEX CLASS FILES, VOL. 14, NO. 8, AUGUST 2015"], None, None),
        (["A preliminary version appeared in the Lake Conference, May 2011."], None, None),
        (["1 Roy, C. Ice. Lake Letters, vol. 3, published May 2011."], None, None),
    ],
)
def test_only_a_date_of_publication_dates_the_paper(read, texts, month, year):
    paper = read(front(*note(*texts)))
    assert (paper.month, paper.year) == (month, year)


@pytest.mark.parametrize(
    ("texts", "doi"),
    [
        (["Citation: Okoro A (2020) " + TITLE + ". doi:10.1234/limn.", "2020.77"], "10.1234/limn.2020.77"),
        (["1 Roy, C. Ice. Lake Letters 3 (2011).", "doi:10.1234/other.1"], None),
        (["DOI of original article: 10.1234/other.1"], None),
        (["© 2020. Data are available at doi:10.1234/other.1"], None),
        (["https://doi.org/10.1145/nnnnnnn.nnnnnnn"], None),
    ],
)
def test_only_the_papers_own_doi_is_taken(read, texts, doi):
    assert read(front(*note(*texts))).doi == doi


def test_the_files_properties_need_the_right_title(read):
    xmp = 'xmlns:prism="" prism:doi="10.1234/limn.77" prism:publicationName="Ice &amp; Lakes"'
    paper = read(front(), title=TITLE, xmp=xmp)
    assert (paper.doi, paper.venue) == ("10.1234/limn.77", "Ice & Lakes")
    assert read(front(), title="Another paper", subject="doi:10.1234/other.1").doi is None


@LIBRARIES
def test_subheadings_in_italics_or_run_in_get_their_levels(read, library):
    run_in = [(BOLD, f"{words}. ", TEXT, FULL[:-18]) for words in ("Oxygen probes", "Wind gauges")]
    page = block(
        [
            *[(HEADING, "Methods"), None, (("Times-Italic", 11), "Study sites"), *PARAGRAPH],
            *[None, run_in[0], *PARAGRAPH[1:], None, run_in[1], *PARAGRAPH[1:]],
            *[None, (("Times-Italic", 11), "Sampling under ice"), *PARAGRAPH],
            *[
                None,
                (NOTE, "Table 1. Lakes"),
                None,
                (("Helvetica-Bold", 8), "Deep lakes"),
                (NOTE, FULL + FULL[:40]),
            ],
            *[None, None, (HEADING, "Results"), *PARAGRAPH],
        ]
    )
    sections = read(front(), page, library=library).sections
    assert [(section.heading, section.level) for section in sections] == [
        *[("Introduction", 1), ("Methods", 1), ("Study sites", 2), ("Oxygen probes", 3), ("Wind gauges", 3)],
        *[("Sampling under ice", 2), ("Results", 1)],
    ]
    assert sections[3].paragraphs[0].text.startswith("Water in the lakes")


def test_a_bookmark_confirms_a_heading_in_plain_type_and_invents_none(read):
    page = block([*PARAGRAPH, None, (TEXT, "Lakes without ice"), *PARAGRAPH])
    bookmarks = [("Introduction", 0), ("Lakes without ice", 1), ("Water in the lakes", 1), ("Missing", 0)]
    assert [section.heading for section in read(front(), page).sections] == ["Introduction"]
    sections = read(front(), page, bookmarks=bookmarks).sections
    assert [(s.heading, s.level) for s in sections] == [("Introduction", 1), ("Lakes without ice", 2)]


@pytest.mark.parametrize(
    ("created", "month"), [("20190710", "2019-07"), ("20191210", None), ("20190510", None)]
)
def test_the_files_month_counts_only_soon_after_the_acceptance(read, tmp_path, created, month):
    read(front(*note("Received 2 May 2019; accepted 3 June 2019", "© 2019. doi:10.1234/limn.77")))
    path = tmp_path / "p.pdf"
    path.write_bytes(re.sub(rb"(?<=CreationDate \(D:)\d{8}", created.encode(), path.read_bytes()))
    paper = read_file(path)
    assert (paper.month, paper.year) == (month, 2019)


def test_keywords_beside_the_abstract_stay_out_of_it(read):
    sidebar = block([(SMALL, "ARTICLE INFO"), (NOTE, "Keywords:"), (NOTE, "Lakes")], x=40, y=692)
    paper = read([*block([*OPENING, (SMALL, "ABSTRACT"), *ABSTRACT]), *sidebar, *block(BODY, x=40, y=630)])
    assert paper.abstract == f"{SUMMARY} {SUMMARY.lower()} and to the ice."


def test_headings_in_one_type_are_subsections_of_the_methods(read):
    names = ("Methods", "Study sites", "Sampling", "Results", "Discussion")
    page = block([line for name in names for line in (None, (HEADING, name), *PARAGRAPH)])
    assert [section.level for section in read(front(), page).sections] == [1, 1, 2, 2, 1, 1]


def test_a_table_of_contents_opens_no_section(read):
    names = ("1 Introduction", "2 Lakes", "3 Rivers")
    contents = [line for name in names for line in (None, (BOLD, f"{name} {'. ' * 60}2"))]
    body = block([line for name in names for line in (None, (HEADING, name), *PARAGRAPH)])
    paper = read(block([*OPENING, (SMALL_BOLD, "Abstract"), *ABSTRACT, *contents]), body)
    assert [(section.number, section.heading) for section in paper.sections] == [
        tuple(name.split()) for name in names
    ]


def test_the_end_of_a_sidebar_does_not_hide_the_first_heading(read):
    first = block([*OPENING, (SMALL_BOLD, "Abstract"), *ABSTRACT])
    second = [*block(BODY), *note("Competing interests: none.", x=30, y=728)]
    assert [section.heading for section in read(first, second).sections] == ["Introduction"]
