"""Test what the PDF and plain-text readers share: reference lists, citation markers, repairs and headings."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from citelens.parsing.prose.bibliography import split_entries
from citelens.parsing.prose.cites import link_markers
from citelens.parsing.prose.entries import read_entry
from citelens.parsing.prose.numbering import Candidate, select_headings
from citelens.parsing.prose.repair import SUPERSCRIPT_END, SUPERSCRIPT_START, Joiner, repair
from citelens.parsing.text import read_text

TITLE = "Parsing with trees: a naive approach"


@pytest.mark.parametrize(
    ("entry", "authors"),
    [
        (
            f"Ada Okoro and Bo van Lind. 2010a. {TITLE}. In Proc. of X, pages 1990–1999.",
            ["Ada Okoro", "Bo van Lind"],
        ),
        (f"Okoro, A., & Lind, B. C. (2010). {TITLE}. Tree Letters, 3(1).", ["Okoro, A.", "Lind, B. C."]),
        (f"A. Okoro and B.-C. Lind, “{TITLE},” in Proc. X, 2010.", ["A. Okoro", "B.-C. Lind"]),
        (f"Okoro A, Lind BC, et al. {TITLE}. Tree Lett. 2010;3:1-9.", ["Okoro A", "Lind BC"]),
        (f"Okoro, A., Lind, B.: {TITLE}. In: Trees, pp. 1-9. Press (2010)", ["Okoro, A.", "Lind, B."]),
        (f"A. Okoro, B. Lind, {TITLE}, Tree Letters 3 (2010) 1-9.", ["A. Okoro", "B. Lind"]),
        (f"Okoro, Ada and Bo Lind. 2010. {TITLE}. Press.", ["Okoro, Ada", "Bo Lind"]),
    ],
)
def test_entries_of_the_common_styles(entry, authors):
    reference = read_entry(entry, "b0")
    assert (reference.authors, reference.year, reference.title) == (authors, 2010, TITLE)


def test_identifiers_are_found_and_not_taken_for_the_year():
    reference = read_entry(
        "A. Okoro. Trees. arXiv preprint arXiv:2004.00588, 2021. doi:10.1000/x.1999.", "b0"
    )
    assert (reference.arxiv, reference.doi, reference.year) == ("2004.00588", "10.1000/x.1999", 2021)


@pytest.mark.parametrize(
    ("lines", "labels"),
    [
        (["[1] A. Okoro. Trees and more. 2010. [2] B.", "Lind. Graphs [7] and more. 2012."], ["1", "2"]),
        (["[Oko10] A. Okoro. Trees and more. 2010.", "[Lin12] B. Lind. Graphs. 2012."], ["Oko10", "Lin12"]),
        (["Ada Okoro. 2010. Trees and more. New", "York, USA. Bo Lind.", "2012. Graphs."], [None, None]),
        (["A. Okoro. Trees and more. Tree Letters, 2010.", "B. Lind. Graphs. Press, 2012."], [None, None]),
    ],
)
def test_lists_split_however_their_lines_break(lines, labels):
    entries = split_entries(lines, Joiner(""))
    assert [label for label, _ in entries] == labels
    assert [read_entry(text, None).year for _, text in entries] == [2010, 2012]


def linked(text, entries, labels=None):
    """Return each citation marker in the text with its reference's key: b0 for the first entry, and so on."""
    references = [read_entry(entry, f"b{index}") for index, entry in enumerate(entries)]
    (paragraph,) = link_markers([text], references, labels or [None] * len(entries))
    return [(paragraph.text[start:end], key) for start, end, key in paragraph.cites]


def test_author_year_markers():
    entries = [
        "A. Okoro, B. Lind, and C. Kim. 2010a. One.",
        "A. Okoro, B. Lind, and C. Kim. 2010b. Two.",
        "A. Okoro. 2010. Alone.",
        "B. Lind and C. Kim. 2012. Pair.",
        "D. van Müller. 2013. Accent.",
        "D. van Müller. 2014. Again.",
    ]
    text = "In 2010 (Okoro et al., 2010a,b; Okoro, 2010). Later, Lind and Kim (2012), van Muller, 2013, 2014; Ito et al. (1999)."
    assert linked(text, entries) == [
        *[("Okoro et al., 2010a,b", "b0"), ("Okoro et al., 2010a,b", "b1"), ("Okoro, 2010", "b2")],
        *[
            ("Lind and Kim (2012)", "b3"),
            ("van Muller, 2013", "b4"),
            ("2014", "b5"),
            ("Ito et al. (1999)", None),
        ],
    ]


@pytest.mark.parametrize(
    "marker", ["[3, 5–7]", f"{SUPERSCRIPT_START}3,5-7{SUPERSCRIPT_END}", "(3, 5-7)", "[3], [5]–[7]"]
)
def test_numeric_markers_with_ranges(marker):
    found = linked(
        f"Trees{' ' * (marker[0] != SUPERSCRIPT_START)}{marker} lie in [0, 1].", ["x"] * 7, list("1234567")
    )
    assert [key for _, key in found] == ["b2", "b4", "b5", "b6"]


def test_a_footnote_mark_is_no_citation():
    (paragraph,) = link_markers(
        [f"Trees{SUPERSCRIPT_START}1{SUPERSCRIPT_END} grow [2]."],
        [read_entry("x", k) for k in "ab"],
        ["1", "2"],
    )
    assert (paragraph.text, paragraph.cites) == ("Trees grow [2].", [(11, 14, "b")])


def test_hyphens_ligatures_and_accents():
    assert (
        repair("e\x0ecient ﬁne Sch¨utze na¨ıve Grac¸a `quoted'")
        == "efficient fine Schütze naïve Graça `quoted'"
    )
    lines = ["a well-", "known pars-", "er of pre-", "and non-", "English"]
    assert Joiner("It is well-known.")(lines) == "a well-known parser of pre- and non-English"


def test_headings_are_the_numbers_that_select_headings():
    numbers = ["1", "17", "2", "2.1", "1", "2.2", "3", "2"]
    assert select_headings([Candidate(i, n, 1) for i, n in enumerate(numbers)]) == {
        0: 1,
        2: 1,
        3: 2,
        5: 2,
        6: 1,
    }
    numbers = ["I", "II", "A", "B", "III"]
    assert list(
        dict(sorted(select_headings([Candidate(i, n, 3) for i, n in enumerate(numbers)]).items())).values()
    ) == [1, 1, 2, 2, 1]


FILL = "and this line goes on to the very edge of the page as lines do"
WRAPPED = f"""A Title\nAbstract\nWe parse.\n1 Introduction\nTrees (Okoro, 2010) {FILL} in pars-\n12\ning {FILL}.
2 Related\nWork\nGraphs {FILL}.\n3 Conclusion\nGood {FILL}.\nReferences\nAda Okoro. 2010. Trees and\nmore trees. Press."""
BY_SENTENCE = f"""A Title\nAbstract We parse.\n1 Introduction\nTrees (Okoro, 2010) {FILL} in parsing {FILL}.
2 Related\nWork The graphs {FILL} {FILL}.\n3 Conclusion\nGood {FILL}.\nReferences Ada Okoro.\n2010. Trees and more trees.\nPress."""


@pytest.mark.parametrize("text", [WRAPPED, WRAPPED.replace("\n", "\r\n"), BY_SENTENCE])
def test_plain_text_in_either_layout(text):
    fields = read_text(text)
    assert (fields["title"], fields["abstract"]) == ("A Title", "We parse.")
    assert [section.heading for section in fields["sections"]] == [
        "Introduction",
        "Related Work",
        "Conclusion",
    ]
    (paragraph,) = fields["sections"][0].paragraphs
    assert (paragraph.text, paragraph.cites) == (
        f"Trees (Okoro, 2010) {FILL} in parsing {FILL}.",
        [(7, 18, "b0")],
    )
    assert [reference.title for reference in fields["references"]] == ["Trees and more trees"]


WORDS = "References Abstract Appendix Introduction Okoro A. B et al. and 2010 2010a 1 2.1 II [1] [1-3] ( ) , . - a ´ \n \n"


@given(st.lists(st.sampled_from(WORDS.split(" ")), max_size=60))
def test_any_text_gives_markers_that_point_to_its_references(words):
    fields = read_text(" ".join(words))
    keys = {None, *(reference.key for reference in fields["references"])}
    assert all(key in keys for s in fields["sections"] for p in s.paragraphs for _, _, key in p.cites)


def test_a_sentence_about_an_appendix_does_not_open_one():
    text = (
        f"A Title\nIntroduction\nTrees {FILL} {FILL}.\nAppendix A shows more.\nResults\nGood {FILL} {FILL}."
    )
    assert [(s.heading, s.appendix) for s in read_text(text)["sections"]] == [
        ("Introduction", False),
        ("Results", False),
    ]
