"""Test how sections get their levels, and the top-level sections that they belong to."""

from citelens.parsing.hierarchy import place_sections
from citelens.parsing.record import Section


def places(*sections):
    """Return (level, index of the top-level section) for sections that are given as (number, heading)."""
    placed = place_sections([Section(number=number, heading=heading) for number, heading in sections])
    return [(p.level, p.top) for p in placed]


def test_levels_follow_from_numbers_and_unnumbered_sections_are_subsections():
    assert places(("1.", "A"), ("2", "B"), ("2.1.", "C"), (None, "D")) == [(1, 0), (1, 1), (2, 1), (2, 1)]


def test_a_subsection_without_its_parent_starts_a_section():
    assert places(("2", "A"), ("3.1", "B"), ("3.2", "C")) == [(1, 0), (2, 1), (2, 1)]


def test_roman_numbers_inside_headings_count():
    assert places((None, "I. INTRO"), (None, "A. Data"), (None, "II. METHOD")) == [(1, 0), (2, 0), (1, 1)]


def test_an_unnumbered_paper_is_flat_and_loses_its_reference_list():
    assert places((None, "Results"), (None, "Methods"), (None, "References")) == [(1, 0), (1, 1)]
