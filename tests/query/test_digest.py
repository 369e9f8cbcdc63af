"""The digest for a library: its ranking, its periods and filters, and that it knows nothing of the future."""

import json
import shutil

import numpy as np
import pandas as pd
import pytest
from builders import make_corpus, make_results, make_vectors, paper
from scipy.cluster.hierarchy import fcluster, linkage
from sklearn.linear_model import Ridge

from citelens import CitelensError, Lens
from citelens.query import interests, known_papers
from citelens.query.relevance import ridge_coefficients
from citelens.query.snapshots import publish
from citelens.text.matrices import Matrix
from citelens.text.months import UNKNOWN

SUBJECTS = {
    "birds": "gliding birds wing feather migration nest flock songbird plumage raptor",
    "soil": "soil nitrogen bacteria root harvest compost fungi tillage wheat drought",
    "stars": "galaxy star telescope redshift nebula quasar orbit comet spectrum halo",
    "knots": "knot lemma polynomial braid manifold invariant torus proof homology genus",
}


def on_subject(subject, number, month="2021-04", **fields):
    """A paper whose words are drawn from one subject's."""
    random = np.random.default_rng([number, len(subject), ord(subject[1])])
    words = random.choice(SUBJECTS[subject].split(), 16).tolist()
    title = f"Study {subject}{number} of {' '.join(words[:4])} in the field"
    return paper(f"{subject}{number}", month, title=title, abstract=" ".join(words[4:])) | fields


def small_lens(folder, records, encoder=False):
    """Results with neither forecasts nor a stored search index."""
    corpus = make_corpus(folder / "few", records)
    publish(
        folder / "few/current", {"corpus": corpus, "vectors": make_vectors(folder / "few", corpus, encoder)}
    )
    return Lens(folder)


def write_library(path, records):
    path.write_text("\n".join(map(json.dumps, records)))
    return path


def subjects(table):
    return table.paper_id.str.rstrip("0123456789").tolist()


@pytest.fixture(scope="module")
def few(tmp_path_factory):
    """Each subject has 30 papers in March and 30 in April."""
    records = [on_subject(name, i, f"2021-0{3 + i // 30}") for name in SUBJECTS for i in range(60)]
    return small_lens(tmp_path_factory.mktemp("few"), records)


def test_a_library_of_names_gets_its_subject_without_its_own_papers(few):
    table = few.digest(library=["birds1", "birds2", "birds40"], top=40)
    assert subjects(table)[:29] == ["birds"] * 29
    assert "birds40" not in set(table.paper_id)
    assert set(table.month) == {"2021-04"}
    assert table.relevance.is_monotonic_decreasing
    assert table.score.isna().all(), "The corpus has no forecasts."
    assert table.cites_library.isna().all(), "Unknown references are not none."
    assert table.why[0] == f"close to '{table.closest[0]}'"
    assert table.why.iloc[-1].startswith("only loosely related")
    assert "by words alone" in table.attrs["about"]


def test_a_small_interest_is_served_beside_a_large_one(few, monkeypatch):
    library = [f"soil{i}" for i in range(30)] + ["stars1", "stars2"]
    listed = subjects(few.digest(library=library))
    assert listed.count("stars") in (3, 4)
    assert listed.count("soil") + listed.count("stars") == 20
    assert "stars" in listed[:6]
    monkeypatch.setattr(interests, "MAX_INTERESTS", 0)
    assert set(subjects(few.digest(library=library))) == {"soil"}


def test_an_interest_that_nothing_fits_gets_no_places(few, tmp_path):
    recipes = [paper(f"pie{i}", title=f"Apple pie with cinnamon pastry, recipe {i}") for i in range(5)]
    library = [write_library(tmp_path / "recipes.jsonl", recipes), *(f"soil{i}" for i in range(10))]
    assert set(subjects(few.digest(library=library))) == {"soil"}


def test_entries_are_matched_by_id_title_or_abstract_and_counted_once(tmp_path):
    records = [on_subject(name, i) for name in SUBJECTS for i in range(8)]
    records[0]["doi"] = "10.1234/Birds"
    records[2]["abstract"] += " albatross petrel fulmar shearwater gannet"
    records[3] |= {"title": "Wing shape", "authors": ["Ada Okoro"]}
    records[4] |= {"title": "Nest sites", "authors": ["Bo Lind"]}
    entries = [
        paper("a", title="Its published title", doi="https://doi.org/10.1234/birds"),
        paper("b", title=records[1]["title"].upper() + "."),
        paper("b again", title=records[1]["title"]),
        paper("c", title="Birds that glide", abstract=records[2]["abstract"]),
        paper("d", title="Wing Shape", authors=["Okoro, A."]),
        paper("e", title="Nest sites", authors=["Cy Other"]),
    ]
    table = small_lens(tmp_path, records).digest(
        library=write_library(tmp_path / "mine.jsonl", entries), top=99
    )
    assert {record["id"] for record in records} - set(table.paper_id) == {f"birds{i}" for i in range(4)}
    assert "5 papers (2 outside the corpus)" in table.attrs["about"]


def test_citing_the_library_counts_also_for_works_outside_the_corpus(tmp_path):
    inside = on_subject("birds", 0, "2020-01")
    outside = [
        paper("x", title="A monograph that the corpus lacks"),
        paper("y", title="Maps", doi="10.1234/y"),
    ]
    references = [{"title": inside["title"]}, {"title": outside[0]["title"]}, {"doi": "10.1234/Y"}]
    other = [{"title": "A textbook that everyone cites"}]
    records = [on_subject(name, i, references=other) for name in ("soil", "knots") for i in range(20)]
    records[25]["references"] = other + references
    lens = small_lens(tmp_path, [inside, *records])
    table = lens.digest(library=write_library(tmp_path / "mine.jsonl", [inside, *outside]))
    assert (table.paper_id[0], table.why[0]) == ("knots5", "cites 3 of yours")
    assert table.cites_library[:2].tolist() == [3, 0]
    assert lens.digest(library=["doi:10.1234/y"]).why[0] == "cites 1 of yours"
    assert lens.digest(library=[outside[0]["title"]]).why[0] == "cites 1 of yours"


def test_sentence_vectors_find_a_subject_in_other_words(tmp_path):
    titles = ["speech audio", "protein enzyme", "weather climate", "traffic road"]
    records = [paper(str(i), title=title) for i, title in enumerate(titles)]
    library = write_library(tmp_path / "mine.jsonl", [paper("mine", title="storm")])
    assert small_lens(tmp_path / "with", records, encoder=True).digest(library=library).paper_id[0] == "2"
    with pytest.raises(CitelensError, match="No word of the library"):
        small_lens(tmp_path / "without", records).digest(library=library)


@pytest.mark.parametrize(
    ("dates", "options", "heading", "count"),
    [
        ([{}, {}, {}], {}, "All papers (since none has a date)", 2),
        ([{}, {}, {}], {"since": 2020}, "All papers (since none has a date)", 2),
        ([{"year": 2019}, {"year": 2020}, {"year": 2021}], {}, "All papers (since too few have a month)", 2),
        ([{"year": 2019}, {"year": 2020}, {"year": 2021}], {"until": 2020}, "Papers up to 2020-12", 1),
        ([{"year": 2019}, {"year": 2020}, {"year": 2021}], {"since": "2020-06"}, "too rough", 1),
        ([{"year": 2019}, {"year": 2020}, {"year": 2021}], {"until": 1990}, "from 2019 to 2021", 0),
        ([{"month": "2020-03"}, {"month": "2020-02"}, {"month": "2020-01"}], {}, "month has few", 2),
    ],
)
def test_rough_dates_give_a_period_that_the_heading_explains(tmp_path, dates, options, heading, count):
    lens = small_lens(tmp_path, [on_subject("birds", i, None) | date for i, date in enumerate(dates)])
    table = lens.digest(library=["birds0"], **options)
    assert heading in table.attrs["about"]
    assert len(table) == count
    assert {"relevance", "why"} <= set(table.columns)


def test_a_newest_month_with_few_papers_is_widened_for_a_library(tmp_path):
    lens = small_lens(
        tmp_path, [on_subject("birds", i, f"{2018 + i // 48}-{1 + i // 4 % 12:02d}") for i in range(144)]
    )
    table = lens.digest(library=["birds0"], top=999)
    assert table.attrs["about"].startswith("Papers from 2018-12 (since the newest month has few")
    assert len(table) == 100
    assert len(lens.digest("2020-12", library=["birds0"])) == 4


def test_a_wrong_library_is_named(few, tmp_path):
    (tmp_path / "broken.pdf").write_bytes(b"%PDF-1.4 cut short")
    for library, message in [
        ("birds1", "birds1 does not exist"),
        ([], "holds no paper"),
        (tmp_path, r"(?s)holds no paper.*broken\.pdf"),
        (["my papers.bib"], "holds no paper"),
    ]:
        with pytest.raises(CitelensError, match=message):
            few.digest(library=library)
    table = few.digest(library=[tmp_path, "birds1"])
    assert "broken.pdf" in table.attrs["skipped"][0]
    assert "1 more could not be read" in table.attrs["about"]
    with pytest.raises(CitelensError, match="one or the other"):
        few.digest("2021-04", since="2021")


def test_filters_keep_only_what_fits_any_of_several(few, tmp_path):
    assert set(subjects(few.digest(near=["birds1", "knots1"], top=99))) == {"birds", "knots"}
    assert set(subjects(few.digest(topic=["quasar", "compost"], top=99))) == {"stars", "soil"}
    assert set(subjects(few.digest(library=["soil1"], topic="quasar"))) == {"stars"}
    draft = paper("draft", title="Mining arguments in essays", abstract="We link claims to their proof.")
    assert few.digest(near=write_library(tmp_path / "draft.jsonl", [draft])).empty
    assert few.digest(topic="self-driving cars").empty


def test_a_topic_that_many_papers_have_keeps_those_in_other_words_too(tmp_path):
    titles = ["weather climate", "storm weather", "storm", "protein enzyme", "traffic road"]
    records = [paper(f"{kind}-{i}", title=title) for kind, title in enumerate(titles) for i in range(12)]
    listed = small_lens(tmp_path, records, encoder=True).digest(topic="weather", top=99).paper_id
    assert set(listed.str[0]) == {"0", "1", "2"}


def test_a_plain_digest_may_span_months(results):
    lens = Lens(results)
    table = lens.digest(since="2021-02-15", until="2021-03", top=99)
    months = pd.concat([lens.digest("2021-02"), lens.digest("2021-03")])
    assert table.paper_id.tolist() == months.sort_values("score", ascending=False).paper_id.tolist()


def test_a_stored_index_and_a_computed_one_give_the_same(tmp_path, results, published):
    copy = shutil.copytree(results, tmp_path / "results", symlinks=True)
    shutil.rmtree(copy / "field/current/search/digest")
    library = [record["id"] for record in published[380:390]]
    pd.testing.assert_frame_equal(Lens(copy).digest(library=library), Lens(results).digest(library=library))


def test_a_past_digest_is_that_of_a_corpus_cut_at_its_end(tmp_path, results, published, monkeypatch):
    then = [record for record in published if record["month"] <= "2020-09"]
    # The library also has two later papers, which the cut corpus lacks.
    library = write_library(tmp_path / "mine.jsonl", published[300:340:4] + published[-5:-3])
    options = {"library": library, "since": "2020-05", "until": "2020-09", "top": 99}
    cut = Lens(make_results(tmp_path / "cut/field", then, search=False)).digest(**options)
    pd.testing.assert_frame_equal(Lens(results).digest(**options), cut, atol=1e-5)
    assert cut.why.str.contains("cites").any()
    assert cut.why.str.contains("so far").any()

    # The positive control: the same papers are ranked otherwise by all that is known today.
    shared = known_papers._shared
    monkeypatch.setattr(known_papers, "_shared", lambda store, row, _: shared(store, row, UNKNOWN))
    assert Lens(results).digest(**options).paper_id.tolist() != cut.paper_id.tolist()


def test_a_revisions_references_and_a_later_total_count_only_once_they_are_known(tmp_path):
    mine = on_subject("birds", 0, "2020-01")
    records = [
        on_subject("soil", i, references=[{"title": "A textbook that everyone cites"}]) for i in range(9)
    ]
    records[3] |= {"version": 2, "version_month": "2021-08", "references": [{"title": mine["title"]}]}
    records[5] |= {"cited_by": 70, "cited_by_date": "2021-08-02"}
    lens = small_lens(tmp_path, [mine, *records])
    before, after = (
        lens.digest(library=["birds0"], since="2021", until=until).set_index("paper_id")
        for until in ("2021-07", "2021-08")
    )
    assert not before.why.str.contains("cite").any()
    assert after.why.iloc[0] == after.why["soil3"] == "cites 1 of yours"
    assert after.why["soil5"].endswith("cited 70 times so far")


@pytest.mark.parametrize("layout", [np.asarray, Matrix])
def test_the_ridge_is_scikit_learns(layout):
    random = np.random.default_rng(0)
    background = (random.random((200, 30)) * (random.random((200, 30)) < 0.3)).astype(np.float32)
    labels = np.zeros((200, 2), np.float32)
    labels[:5, 0] = labels[3:20, 1] = 1
    expected = Ridge(alpha=3).fit(background, labels / labels.sum(0)).coef_.T
    found = ridge_coefficients(layout(background), layout(background[:20]), labels[:20], 3)
    assert found == pytest.approx(expected, abs=0.03 * float(abs(expected).max()))


def test_the_interests_are_scipys_average_linkage():
    random = np.random.default_rng(0)
    points = np.repeat(np.eye(4), [20, 9, 4, 2], 0) + 0.2 * random.normal(size=(35, 4))
    points -= points.mean(0)
    closeness = points @ points.T
    tree = linkage(10 - closeness[np.triu_indices(35, 1)], "average")
    labels = fcluster(tree, 10 - interests.MIN_LINKAGE, "distance")
    expected = {tuple(np.flatnonzero(labels == label)) for label in labels}
    assert len(expected) > 1
    assert set(map(tuple, interests.find_interests(closeness))) == expected
