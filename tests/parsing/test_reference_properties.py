"""Test the parser of reference entries on generated entries and on arbitrary text."""

from hypothesis import given
from hypothesis import strategies as st

from citelens.parsing.prose.entries import read_entry

NAMES = st.sampled_from([("Ada", "Okoro"), ("Björn", "Lind"), ("Mei", "Tanaka"), ("Luis", "Ortega-Paz")])
WORDS = st.sampled_from(["learning", "trees", "for", "robust", "parsing", "of", "graph-based", "models"])
STYLES = [
    "{full}. {year}. {title}. In Proceedings of the Workshop, pages 1-9.",
    "{inverted} ({year}). {title}. Journal of Trees, 12(3), 45-67.",
    "{initials}, “{title},” in Proc. Workshop, {year}, pp. 1-9.",
    "{full}. {title}. Journal of Trees, 12:45-67, {year}.",
]


@given(
    st.lists(NAMES, min_size=1, max_size=3, unique=True),
    st.lists(WORDS, min_size=4, max_size=9),
    st.integers(1970, 2024),
    st.sampled_from(STYLES),
)
def test_an_entry_in_a_usual_style_gives_back_its_fields(names, words, year, style):
    def listed(form):
        *early, last = (form.format(given, family, given[0]) for given, family in names)
        return " and ".join(filter(None, [", ".join(early), last]))

    title = " ".join(words).capitalize()
    authors = {"full": listed("{0} {1}"), "inverted": listed("{1}, {2}."), "initials": listed("{2}. {1}")}
    entry = read_entry(style.format(title=title, year=year, **authors), "b1")
    assert (entry.title, entry.year, len(entry.authors)) == (title, year, len(names))
    assert all(family in author for (_, family), author in zip(names, entry.authors, strict=True))


@given(st.text('Aa .,;:()“”"-12090et&', max_size=80))
def test_any_text_gives_an_entry_whose_year_is_in_it(text):
    assert str(read_entry(text, "b1").year or "") in text
