"""`similar` by meaning, words and facets, in a library of ten papers without citations."""

import json
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from builders import make_results, paper

from citelens import Lens
from citelens.search import profiles
from citelens.search.facet_similarity import FacetSimilarity
from citelens.search.sentence_roles import ROLES, roles_by_heading, sentence_roles
from citelens.text.matrices import incidence, normalize_rows


def study(name, objective, method):
    abstract = f"Background: {objective}. Methods: {method}. Results: good."
    return paper(name, title=f"{name.title()}", abstract=abstract.title())


# The tiny encoder takes speech, audio and voice for synonyms, and so with the other topics of the demo.
LIBRARY = [
    study("given", "speech", "tree forest"),
    study("synonyms", "audio", "branch"),
    study("aim", "speech voice", "kernel"),
    study("means", "protein", "tree forest"),
    study("swapped", "tree forest", "speech"),
    study("other", "weather", "logic"),
    study("another", "traffic", "cluster"),
    study("third", "music", "neuron"),
    paper("bare", title="Galaxy"),
    paper("lone", title="Telescope"),
]


@pytest.fixture(scope="module")
def lens(tmp_path_factory):
    return Lens(make_results(tmp_path_factory.mktemp("ten") / "mine", LIBRARY))


def scores(lens, name, **options):
    return lens.similar(name, top=len(LIBRARY), **options).set_index("paper_id").score


def test_every_paper_is_ranked_and_meaning_counts_without_a_shared_word(lens):
    ranked = scores(lens, "given")
    assert len(ranked) == len(LIBRARY) - 1
    assert ranked["synonyms"] > ranked[["other", "another", "third"]].max()
    answer = lens.similar("bare")
    assert (answer.paper_id[0], answer.passage[0]) == ("lone", "Telescope")
    assert "words alone" not in answer.attrs["about"]


def test_the_facet_decides_which_sentences_count(lens):
    by_method, by_objective = (scores(lens, "given", same=facet) for facet in ("method", "objective"))
    assert by_method["means"] > by_objective["means"]
    assert by_objective["aim"] > by_method["aim"]
    answer = lens.similar("given", same="method", different="objective")
    assert (answer.paper_id[0], answer.passage[0]) == ("means", "Methods: Tree Forest.")
    assert scores(lens, "given", same="objective", different="method").index[0] == "aim"


def test_a_copy_of_the_results_answers_for_a_file_without_torch_or_the_hub(tmp_path, lens):
    shutil.copytree(
        lens.results_store.results / "mine/current", tmp_path / "copy/mine/current", symlinks=True
    )
    (tmp_path / "new.jsonl").write_text(json.dumps(paper("new", title="Star")))
    code = (
        "import sys, citelens; answer = citelens.Lens('copy').similar('new.jsonl', top=2);"
        "print(*sorted(answer.paper_id), *{'torch', 'huggingface_hub', 'sklearn'} & set(sys.modules))"
    )
    done = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True)
    assert done.stdout.split() == ["bare", "lone"], done.stderr


def test_without_an_encoder_words_serve_and_the_heading_says_so(tmp_path):
    lens = Lens(make_results(tmp_path / "mine", LIBRARY, encoder=False))
    answer = lens.similar("given", same="method", different="objective")
    assert answer.paper_id[0] == "means"
    assert "by words alone, because embedding.model is off" in answer.attrs["about"]
    (tmp_path / "given.jsonl").write_text(json.dumps(LIBRARY[0]))
    pd.testing.assert_frame_equal(lens.similar(tmp_path / "given.jsonl"), lens.similar("given"), atol=1e-5)


def test_the_sentences_of_a_plain_abstract_are_told_apart():
    abstract = {
        "Coastal wetlands are among the most threatened habitats in the world.": "background",
        "The aim of this study is to explain the decline of wading birds.": "objective",
        "We use a hierarchical model that is based on counts from ringed birds.": "method",
        "Our results show that survival fell by 12% in drained marshes.": "result",
    }
    assert [ROLES[role] for role in sentence_roles(list(abstract)).argmax(1)] == list(abstract.values())


@pytest.mark.parametrize(
    ("sentences", "expected"),
    [
        (["AIMS: One.", "Two.", "MATERIALS AND METHODS: Three."], ["objective", "objective", "method"]),
        (["Aim To count.", "Main conclusions Few are left."], ["objective", "result"]),
        (["Background.", "One.", "Results.", "Two."], ["background", "background", "result", "result"]),
        (["Methods for counting vary.", "Results show a fall."], [None, None]),
        (["One.", "Design Thinking is popular."], [None, None]),
    ],
)
def test_headings_decide_only_in_a_structured_abstract(sentences, expected):
    assert roles_by_heading(sentences) == expected


def test_joining_neighbours_in_batches_agrees_with_a_loop(monkeypatch):
    monkeypatch.setattr(profiles, "PAPERS_PER_BATCH", 64)
    vectors = normalize_rows(np.random.default_rng(0).normal(size=(300, 8)))
    joined = profiles.join_neighbours(vectors, np.arange(300), vectors)
    for row in range(0, 300, 37):
        nearest = np.argsort(-vectors @ vectors[row])[1:4]
        assert joined[row] == pytest.approx(normalize_rows(vectors[row] + vectors[nearest].sum(0) / 10))


def test_in_a_contrast_shared_references_tell_the_senses_of_a_word_apart(lens):
    index = lens.index
    given, homonym, kin, classic = map(lens.resolver.resolve, ["given", "means", "swapped", "bare"])
    contents = lens.results_store.part("search/profiles") | {"citation_support": 1}

    def contrast(citing):
        cites = incidence(np.array(citing, int), np.full(len(citing), classic), (len(LIBRARY),) * 2)
        features = index.paper_features._replace(cites=cites)
        asked = index.corpus_papers([given])._replace(features=features.take(np.array([given])))
        return FacetSimilarity(features.transposed(), contents).scores(asked, "method", "objective")[0]

    unknown, coupled = contrast([]), contrast([given, kin])
    assert coupled[homonym] < unknown[homonym] - 0.01
    assert coupled[kin] == pytest.approx(unknown[kin], abs=0.01)
