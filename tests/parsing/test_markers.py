"""Test the masking of citation markers, and the grouping of adjacent ones into enumerations ("[3, 7]")."""

import pytest
from builders import paragraph
from hypothesis import given
from hypothesis import strategies as st

from citelens.parsing.markers import MASK, mask_author_years, mask_citations
from citelens.parsing.record import Paragraph


def read(text):
    """Return the masked text and the citations of a paragraph in which {a:[1]} is a marker "[1]" citing a."""
    return mask_citations(Paragraph(**paragraph(text)))


def test_adjacent_markers_form_one_enumeration_under_one_mask():
    masked, mentions = read(
        "Trees {a:[1,}{b:2]}, {c:[3]} beat graphs {d:[4]}. See Fig. 2 of {a:[1]} and {e:[5]}."
    )
    assert masked == f"Trees {MASK} beat graphs {MASK}. See Fig. 2 of {MASK}."
    assert [(m.key, m.sentence, m.enumeration) for m in mentions] == [
        *[("a", 0, 0), ("b", 0, 0), ("c", 0, 0), ("d", 0, None)],
        *[("a", 1, 2), ("e", 1, 2)],
    ]
    assert mentions[-1].context == f"See Fig. 2 of {MASK}."


def test_markers_that_share_a_span_keep_their_order():
    _, mentions = mask_citations(Paragraph(text="As in [9, 3].", cites=[(6, 12, "b9"), (6, 12, "b3")]))
    assert [(m.key, m.enumeration) for m in mentions] == [("b9", 0), ("b3", 0)]


def test_one_reference_cited_twice_is_no_enumeration():
    assert [m.enumeration for m in read("See {a:[1]}, {a:[1]}.")[1]] == [None, None]


@pytest.mark.parametrize(
    "marker", ["Okoro et al., 2010a", "Okoro and Lind (2012)", "Okoro, 2015", "Okoro (1999)", "Okoro et al."]
)
def test_markers_that_the_reader_missed_are_masked(marker):
    assert mask_author_years(f"as {marker} showed") == f"as {MASK} showed"


def test_names_beside_a_numeric_marker_are_masked():
    assert "Okoro" not in read("Okoro and Lind {a:[3]} use trees.")[0]


@given(st.text("Aa .[1],\ue000et", max_size=40), st.data())
def test_every_marker_becomes_one_mention(text, data):
    spans = st.tuples(st.integers(0, len(text)), st.integers(0, len(text))).map(sorted)
    cites = [(*span, f"b{i}") for i, span in enumerate(data.draw(st.lists(spans, max_size=5)))]
    _, mentions = mask_citations(Paragraph(text=text, cites=cites))
    assert sorted(m[:3] for m in mentions) == sorted(cites)
    assert all(MASK in m.context for m in mentions)
