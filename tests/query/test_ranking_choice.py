"""Answers come from the reranker only where it has won, and never from papers that share nothing."""

import csv
import io
import json
import shutil

import numpy as np
import pandas as pd
import pytest
from builders import make_results, paper, synthetic_records

from citelens import CitelensError, Lens
from citelens.explorer.views import Views
from citelens.io import store
from citelens.query.formats import as_csv, as_json
from citelens.search.reranker_choice import KINDS, PAPER
from citelens.text.months import format_month

BY_TEXT = "citations have not been shown to rank better"


def undated(records, every):
    return [record | {"month": None} if row % every else record for row, record in enumerate(records)]


def edited_copy(results, out, edit):
    """Return a Lens on a copy of the results, in which `edit` has changed the search index's values."""
    shutil.copytree(results, out)
    for listing in out.glob("**/search/contents.json"):
        saved = json.loads(listing.read_text())
        edit(saved["values"])
        listing.write_text(json.dumps(saved))
    return Lens(out)


@pytest.fixture(scope="module", params=["dated", "mostly undated"])
def small(request, tmp_path_factory):
    records = synthetic_records(papers=100, months=40)
    records = records if request.param == "dated" else undated(records, 25)
    return make_results(tmp_path_factory.mktemp("small") / "field", records, reranker=True)


def test_a_small_corpus_is_ranked_by_text_and_says_so(small):
    lens = Lens(small)
    for name in lens.results_store.papers.paper_id[::12]:
        by_text = lens.similar(name, text_only=True)
        for answer in (lens.similar(name), lens.suggest(name)):
            pd.testing.assert_frame_equal(answer, by_text, atol=1e-5)
            assert BY_TEXT in answer.attrs["about"]


def test_under_the_text_ranking_the_sentence_counts(small):
    lens, record = Lens(small), synthetic_records(papers=100, months=40)[90]
    for word in ("galaxy", "speech"):
        plain, steered = (lens.suggest(record["id"], context=text, top=20) for text in ("", f"{word} [?]"))
        assert steered.title.str.contains(word).sum() > plain.title.str.contains(word).sum()


def test_a_small_index_from_before_the_comparison_is_ranked_by_text(tmp_path, small):
    lens = edited_copy(small, tmp_path / "old", lambda values: values.pop("comparison", None))
    name = "synthetic-000050"
    pd.testing.assert_frame_equal(lens.similar(name), lens.similar(name, text_only=True))


def test_each_kind_of_query_follows_the_stored_comparison(tmp_path, results):
    def win_only_with_a_sentence(values):
        assert values["comparison"]["queries"] >= 100
        assert set(values["comparison"]["kinds"]) == set(KINDS)
        for kind, result in values["comparison"]["kinds"].items():
            result["use_reranker"] = kind != PAPER

    lens, name = edited_copy(results, tmp_path / "copy", win_only_with_a_sentence), "synthetic-000450"
    assert BY_TEXT in lens.similar(name).attrs["about"]
    assert BY_TEXT in lens.suggest(name).attrs["about"]
    reranked = lens.suggest(name, context="We use the kernel [?]", top=480)
    assert BY_TEXT not in reranked.attrs["about"]
    assert reranked.score.sum() == pytest.approx(1)


def test_a_stray_late_paper_does_not_move_the_index_s_last_month(tmp_path, records):
    make_results(tmp_path / "field", [*records[-72:], paper("stray", "2024-03")])
    assert format_month(store.load(tmp_path / "field/current/search")["last_month"]) == "2021-04"


def test_json_and_csv_name_the_paper_that_was_answered_for(results, published):
    lens = Lens(results)
    for answer in (lens.similar("synthetic paper 400"), lens.suggest("synthetic paper 400", context="tree")):
        for rows in (json.loads(as_json(answer)), list(csv.DictReader(io.StringIO(as_csv(answer))))):
            named = {(row["query_id"], row["query_title"]) for row in rows}
            assert named == {(published[400]["id"], published[400]["title"])}


PAIRS = {
    "zh-image": ["卷积神经网络图像分类", "图像分类中卷积结构改进"],
    "zh-rice": ["水稻产量受土壤养分影响", "施肥提高水稻产量"],
    "ja": ["地震の予測とプレート運動", "プレート境界で起こる地震"],
    "ko": ["단백질구조를 예측하다", "단백질구조의 분석"],
    "th": ["การปลูกข้าวในประเทศไทย", "ผลผลิตข้าวของประเทศไทย"],
}


@pytest.fixture(scope="module")
def scripts(tmp_path_factory):
    records = [
        paper(f"{topic}-{number}", title=text, abstract=text)
        for topic, texts in PAIRS.items()
        for number, text in enumerate(texts)
    ]
    records.insert(0, paper("alone", title="Zebras", abstract="Quaggas"))
    return Lens(make_results(tmp_path_factory.mktemp("scripts") / "field", records, reranker=True))


@pytest.mark.parametrize("topic", PAIRS)
def test_a_paper_in_an_unspaced_script_finds_only_the_paper_on_its_topic(scripts, topic):
    for options in ({}, {"same": "method"}):
        assert scripts.similar(f"{topic}-0", **options).paper_id.tolist() == [f"{topic}-1"]
    assert scripts.similar(f"{topic}-0").result[0] > 0.1
    assert scripts.suggest(f"{topic}-0").paper_id.tolist() == [f"{topic}-1"]


def test_chinese_words_are_found_inside_a_sentence(scripts):
    assert set(scripts.find("如何增加水稻的收成").paper_id) == {"zh-rice-0", "zh-rice-1"}


def test_a_paper_or_a_sentence_with_no_known_word_gets_a_message_and_no_neighbours(scripts):
    for ask in (scripts.similar, scripts.suggest):
        with pytest.raises(CitelensError, match="No word of 'Zebras'"):
            ask("alone")
    assert set(scripts.suggest("alone", context="水稻产量").paper_id) == {"zh-rice-0", "zh-rice-1"}
    assert "knows no word of the sentence" in scripts.suggest("ja-0", context="okapi").attrs["about"]
    views = Views(scripts)
    views.warm_up()
    assert not np.any([*map(len, views.neighbours("alone").values())])


def test_a_corpus_paper_s_file_with_a_misread_title_is_not_a_neighbour_of_itself(
    tmp_path, results, published
):
    misread = {"id": "download", "title": "Preprint under review"}
    for record in (published[450] | misread, published[400] | misread | {"abstract": "", "arxiv": None}):
        (tmp_path / "file.jsonl").write_text(json.dumps(record))
        answer = Lens(results).similar(tmp_path / "file.jsonl")
        assert answer.query_id[0] == ("synthetic-000400" if "doi" in record else "synthetic-000450")
        assert answer.query_id[0] not in set(answer.paper_id)
