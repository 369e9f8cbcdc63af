"""Test how reference lists are found in generated PDFs, and how their markers are linked."""

import pytest
from typesetting import NAMES, SMALL, TITLES, Document, body_of, cited_keys, heading, numbered, prose, wrap

WIDTH = 480


def read(tmp_path, *pages, library="pdfium"):
    """Return the record of a paper with these lines on its pages."""
    document = Document(tmp_path / "paper.pdf")
    for index, lines in enumerate(pages):
        document.column(60, 780 if index else 660, lines)
        document.new_page()
    return document.read(library)


def section(title, ending):
    return [*heading(title), *prose(WIDTH, ending)]


def by_name(entries):
    return [line for entry in entries for line in wrap(entry, 300, SMALL, indent=12)]


ALPHABETICAL = [
    f"{name}, A., & Okoro, B. (2010). {title}. Journal of Lake Research, 3(1), 11-19."
    for name, title in zip(NAMES, TITLES, strict=True)
]


@pytest.mark.parametrize("label", ["[{}]", "({})", "{}.", "{}"])
@pytest.mark.parametrize("title", [None, "Notes and references"])
def test_a_numbered_list_is_found_with_or_without_a_heading(tmp_path, label, title):
    above = heading(title) if title else [None, None]
    note = wrap("Publisher's note The press stays neutral on all claims in its maps.", WIDTH, SMALL)
    paper = read(
        tmp_path, [*section("Introduction", "as in [2, 4-6]."), *above, *numbered(300, label), *note]
    )
    assert [reference.title for reference in paper.references] == TITLES
    assert paper.references[-1].text.endswith("2010;12:11-19.")
    assert cited_keys(paper.sections[0]) == ["b1", "b3", "b4", "b5"]
    assert not paper.references_incomplete


@pytest.mark.parametrize("title", [None, "Literaturverzeichnis", "Referencias bibliográficas", "Referências"])
def test_an_alphabetical_list_is_found_in_any_language_or_without_a_heading(tmp_path, title):
    text = section("Introduction", "as in Berg und Okoro (2010) and (Ito y Okoro, 2010).")
    paper = read(
        tmp_path, [*text, *prose(WIDTH), *(heading(title) if title else [None]), *by_name(ALPHABETICAL)]
    )
    assert [reference.title for reference in paper.references] == TITLES
    assert cited_keys(paper.sections[0]) == ["b1", "b8"]


@pytest.mark.parametrize("library", ["pdfium", "pdfminer"])
def test_the_methods_list_continues_the_first_and_superscripts_cite_both(tmp_path, library):
    main = [*section("Introduction", "in NSCLC.^{1-3} Each has 4 cm^{2} too."), *heading("References")]
    methods = [*section("Methods", "as before^{9,12}."), *prose(WIDTH, repeats=9), None, None]
    paper = read(
        tmp_path,
        [*main, *numbered(300, numbers=range(1, 9))],
        [*methods, *numbered(300, numbers=range(9, 13), first=8)],
        library=library,
    )
    assert [reference.title for reference in paper.references] == TITLES
    assert [(s.heading, cited_keys(s)) for s in paper.sections] == [
        ("Introduction", ["b0", "b1", "b2"]),
        ("Methods", ["b8", "b11"]),
    ]


def test_a_list_that_starts_again_from_one_serves_the_text_before_it(tmp_path):
    first = [
        *section("1 Introduction", "as in [1, 3]."),
        *heading("References"),
        *numbered(300, "[{}]", [1, 2, 3]),
    ]
    second = [
        *section("2 Second Study", "as in [1, 2]."),
        *heading("References"),
        *numbered(300, "[{}]", [1, 2], 5),
    ]
    paper = read(tmp_path, first, second)
    assert [reference.title for reference in paper.references] == TITLES[:3] + TITLES[5:7]
    assert [cited_keys(s) for s in paper.sections] == [["b0", "b2"], ["b3", "b4"]]


def test_numbered_steps_are_no_reference_list(tmp_path):
    steps = [
        f"{n}. Sample the cores again in the spring of 201{n}, and measure their grain size."
        for n in range(1, 6)
    ]
    paper = read(tmp_path, [*section("Introduction", "in these steps."), *(wrap(s, WIDTH)[0] for s in steps)])
    assert paper.references == []
    assert not paper.references_incomplete
    assert "spring of 2015" in body_of(paper)


@pytest.mark.parametrize(
    ("markers", "entries"),
    [
        ("[1-12]", []),
        ("[1-12]", numbered(300, numbers=range(1, 5))),
        ("before^{1-12}", []),
        ("(Berg et al., 2010; Ito et al., 2011; Kim et al., 2012; Lind et al., 2013)", []),
    ],
)
def test_a_record_says_when_its_text_cites_far_more_than_its_list_holds(tmp_path, markers, entries):
    paper = read(tmp_path, [*section("Introduction", f"as in {markers}."), *heading("References"), *entries])
    assert paper.references_incomplete
