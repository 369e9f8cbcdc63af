"""Test the Python API on a synthetic corpus, whose titles name each paper's objective, method and result."""

import json
import shutil

import numpy as np
import pandas as pd
import pytest
import yaml
from builders import forecast_job, make_corpus, make_results, paper, synthetic_records
from commands import call

from citelens import CitelensError, Lens
from citelens.config.crawl import CONFIGS
from citelens.config.forecast import Forecast
from citelens.demo.typeset import write_pdf
from citelens.forecast.subsets import read_subsets, write_subsets
from citelens.parsing.record import Paper

FIGURES = ["score", "expected", "low", "high", "top_chance", "percentile"]


@pytest.fixture(scope="module")
def lens(results):
    return Lens(results)


def as_file(folder, record, **changes):
    """Write a paper's record to a file, without its id and its month, and return the path."""
    path = folder / "draft.jsonl"
    path.write_text(json.dumps(record | {"id": "draft", "month": None} | changes))
    return path


def topics(title):
    """Return the topic of each facet, as a synthetic paper's title names it."""
    result, method, _, _, objective = title.partition(": ")[2].split()
    return {"objective": objective, "method": method, "result": result}


def test_a_test_paper_given_as_a_file_gets_its_backtest_score_and_its_neighbours(
    tmp_path, results, lens, published
):
    corpus, table = results / "field/corpus", tmp_path / "subsets"
    limits = Forecast().model_dump(include={"subsets", "train_months", "min_train_papers", "imputation"})
    write_subsets(corpus, table, tmp_path / "plan", dev_month=None, citations_until=None, **limits)
    forecast_job("fused", corpus, read_subsets(table), prepared=results / "field/terms").run(tmp_path / "run")
    for tested in pd.read_parquet(tmp_path / "run")[20::45].itertuples():
        record = published[tested.row]
        (scored,) = lens.score(file := as_file(tmp_path, record)).itertuples()
        assert (scored.score, scored.top_chance) == pytest.approx(
            (tested.prediction, tested.top_chance), abs=1e-5
        )
        assert (scored.as_of, scored.low, scored.high) == (record["month"], tested.low, tested.high)
        assert lens.score(record["id"]).score[0] == pytest.approx(scored.score, abs=1e-5)
        for options in ({"text_only": True}, {"same": "method", "different": "objective"}):
            by_file, by_id = (lens.similar(name, **options) for name in (file, record["id"]))
            pd.testing.assert_frame_equal(by_file, by_id, atol=1e-5)


def test_a_new_paper_is_scored_by_the_current_model_and_strange_ones_are_flagged(tmp_path, lens):
    record = synthetic_records(papers=480, months=40, seed=5)[-1] | {"title": "A new one"}
    write_pdf(Paper(**record), tmp_path / "new.pdf")
    (new,) = lens.score(tmp_path / "new.pdf").itertuples()
    assert (new.as_of, new.counts) == ("2021-05", "citations from inside the corpus")
    assert new.low <= new.expected <= new.high
    assert {reason["name"] for reason in new.reasons} >= {"Title and abstract", "how similar papers fare"}
    assert "far from" not in str(new.warnings)
    poem = paper("poem", abstract="Shall we compare thee to a summer day, thou lovely temperate one")
    (warnings,) = lens.score(as_file(tmp_path, poem, month="2026-01")).warnings
    assert all(
        part in str(warnings) for part in ("field", "after the corpus's time", "No references", "No authors")
    )
    assert "before the model's time" in str(
        lens.score(as_file(tmp_path, record, month="2012-01")).warnings[0]
    )
    assert lens.score(tmp_path / "new.pdf", month="2020-7").as_of[0] == "2020-07"


def test_one_bad_input_costs_only_itself(tmp_path, lens, published):
    (tmp_path / "broken.pdf").write_bytes(b"%PDF-1.4 cut short")
    table = lens.score(
        published[470]["id"], tmp_path / "broken.pdf", as_file(tmp_path, published[460]), "no.pdf"
    )
    assert table.paper_id.tolist() == [published[470]["id"], "draft"]
    assert len(table.attrs["faults"]) == 2


def test_an_arxiv_id_is_fetched_once_from_the_service_that_the_run_used(tmp_path, results, server, library):
    copy = shutil.copytree(results, tmp_path / "results")
    (tmp_path / "urls.yaml").write_text(yaml.safe_dump({"crawl": server.settings()}))
    call("citelens", "run", "--", "crawl", "--configfile", "urls.yaml", cwd=tmp_path)
    assert list((copy / CONFIGS).glob("*.yaml"))  # Otherwise the question below would go to arXiv itself.
    name = library.arxiv[-1]
    table = Lens(copy).score(f"https://arxiv.org/abs/{name}v2", "2101.99999")
    assert table.paper_id.tolist() == [name]
    assert "2101.99999" in table.attrs["faults"][0]
    request_count = len(server.requests)
    assert Lens(copy).score(name).score[0] == table.score[0]
    assert len(server.requests) == request_count


@pytest.mark.parametrize("topic", [None, "tree or forest"])
def test_a_past_digest_is_what_it_was_then(tmp_path, lens, published, topic):
    then = Lens(make_results(tmp_path / "field", [r for r in published if r["month"] <= "2020-09"]))
    past = lens.digest("2020-09", topic=topic)
    pd.testing.assert_frame_equal(past, then.digest(topic=topic))
    assert past.score.is_monotonic_decreasing
    assert {topics(title)["method"] for title in past.title} == {"tree"} if topic else len(past) == 12


def test_a_digest_near_a_paper_keeps_papers_like_it(lens, published):
    near = lens.digest(near=published[470]["id"]).paper_id.tolist()
    assert published[470]["id"] in near
    assert len(near) < len(lens.digest())


@pytest.mark.parametrize(
    ("same", "different"), [("method", "objective"), ("objective", "result"), ("result", "method")]
)
def test_same_and_different_find_what_they_say(lens, published, same, different):
    hits = []
    for record in published[:400:20]:
        query = topics(record["title"])
        found = lens.similar(record["id"], same=same, different=different, top=5)
        others = [topics(title) for title in found.title if title.startswith("Synthetic")]
        hits += [other[same] == query[same] and other[different] != query[different] for other in others]
        assert record["id"] not in set(found.paper_id)
        assert (found[same] > found[different]).all()
    assert np.mean(hits) > 0.9


def test_the_sentence_steers_a_suggestion(lens, published):
    query = topics(published[450]["title"])
    for facet, cues in (("method", "We use the algorithm"), ("objective", "An open problem and goal in")):
        found = lens.suggest(published[450]["id"], context=f"{cues} {query[facet]}", top=5)
        assert sum(topics(title)[facet] == query[facet] for title in found.title) >= 4


def test_a_paper_that_nobody_has_cited_gets_suggestions(tmp_path, lens, published):
    record = published[450] | {"title": "Unseen so far", "abstract": ""}
    found = lens.suggest(as_file(tmp_path, record), context="We use the procedure", top=5)
    query = topics(published[450]["title"]).items()
    assert all(topics(title).items() & query for title in found.title)  # By chance, one in three would.


@pytest.mark.parametrize(
    "name",
    [
        "SYNTHETIC-000400",
        "arXiv:2010.01230v3",
        "https://arxiv.org/pdf/2010.01230v1.pdf?download=1",
        "https://www.biorxiv.org/content/10.1101/2020.10.01.5v2.full",
        "doi:10.1101/2020.10.01.5",
        "synthetic paper 400",
    ],
)
def test_a_paper_has_many_names(lens, name):
    assert lens.resolver.resolve(name) == 400
    assert lens.find(name).paper_id[0] == "synthetic-000400"


def test_a_rough_title_names_a_paper_and_an_ambiguous_one_lists_candidates(tmp_path):
    titles = [
        "Attention Is All You Need",
        "Attention is not all you need",
        "BERT: Pre-training of Transformers",
    ]
    titles += [
        "A study of BERT",
        "Deep Residual Learning for Image Recognition",
        "Deep Residual Learning for Speech",
    ]
    lens = Lens(make_results(tmp_path / "few", [paper(str(i), None, title=t) for i, t in enumerate(titles)]))
    typed = {"attention is all you need": 0, "bert": 2, "deep residul learning image recogniton": 4}
    assert {name: lens.resolver.resolve(name) for name in typed} == typed
    with pytest.raises(CitelensError, match=r"(?s)no single paper.*for Speech.*for Image"):
        lens.similar("deep residual learning")
    assert lens.similar("4").paper_id[0] == "5"  # It needs no dates, citations or sections.
    with pytest.raises(CitelensError, match="A forecast needs 50 papers"):
        lens.digest()


def test_a_file_is_taken_for_a_corpus_paper_only_if_the_abstracts_agree(tmp_path):
    title = "Published as a conference paper"
    abstracts = ["Gliding birds save energy", "We prove a lemma on knots"]
    make_corpus(
        tmp_path / "few", [paper(str(i), title=title, abstract=text) for i, text in enumerate(abstracts)]
    )
    corpus_matches = [
        Lens(tmp_path).resolver.corpus_match(title, text, None)
        for text in [*abstracts, "Soil bacteria fix nitrogen"]
    ]
    assert corpus_matches == [0, 1, None]


def test_saved_models_hold_no_pickle_and_stale_damaged_or_later_ones_are_refused(tmp_path, results):
    copy = shutil.copytree(results, tmp_path / "results")
    assert {file.suffix for file in copy.glob("field/current/**/*.*")} == {
        ".arrow",
        ".npy",
        ".npz",
        ".json",
        ".parquet",
        ".bin",
        ".csv",
        ".onnx",
    }
    listing = copy / "field/current/forecast/contents.json"
    saved = json.loads(listing.read_text())
    listing.write_text(json.dumps(saved | {"format_version": 2}))
    with pytest.raises(CitelensError, match="later citelens"):
        Lens(copy).digest()
    listing.write_text(json.dumps(saved | {"values": saved["values"] | {"corpus": "other"}}))
    with pytest.raises(CitelensError, match="has changed since"):
        Lens(copy).digest()
    (copy / "field/current/search/facets.npy").write_bytes(b"")
    with pytest.raises(CitelensError, match="damaged"):
        Lens(copy).similar("synthetic-000400")
