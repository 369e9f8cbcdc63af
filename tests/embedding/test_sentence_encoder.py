"""The sentence encoder: fetching it, its two backends, the cache of vectors, and life without it."""

import json
import shutil

import numpy as np
import pytest
import torch
import transformers
from builders import make_corpus, paper, paragraph
from tiny_encoder import save_tiny_encoder, token_vectors

from citelens import CitelensError
from citelens.config.embedding import DEFAULT_MODEL, Embedding
from citelens.embedding import fetch
from citelens.embedding.encoder import SentenceEncoder
from citelens.embedding.fetch import fetch_model, next_attempt
from citelens.embedding.model_folder import ModelDescription
from citelens.embedding.papers import encode_papers, load_paper_vectors, paper_sentences
from citelens.io.cache import Cache
from citelens.text.matrices import normalize_rows


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    fetch_model(Embedding(model=str(save_tiny_encoder(folder / "source"))), folder / "kept")
    return folder / "kept"


def test_a_sentence_s_vector_is_the_mean_of_its_tokens_and_depends_on_no_other_text(model):
    encoder, tokens = SentenceEncoder(model, threads=2), token_vectors()
    sentences = ["speech audio", "", "galaxy", "tree soil"]
    (alone,) = encoder.encode_papers([sentences])
    expected = [sum((tokens[word] for word in text.split()), 0 * tokens["a"]) for text in sentences]
    assert alone.sentences == pytest.approx(normalize_rows(np.array(expected)), abs=1e-6)
    _, among_others = encoder.encode_papers([["storm " * 900], sentences])
    assert np.array_equal(alone.whole, among_others.whole)


def test_a_text_that_the_model_cannot_read_has_no_vector(model):
    vectors = SentenceEncoder(model).encode_queries(["", "ผลผลิตข้าว ของประเทศไทย", "speech \udcff audio"])
    assert np.linalg.norm(vectors, axis=1) == pytest.approx([0, 0, 1], abs=1e-6)


@pytest.mark.parametrize("pooling", ["mean", "cls"])
def test_a_hugging_face_folder_is_used_as_its_files_say(tmp_path, checkpoint, pooling):
    source = shutil.copytree(checkpoint, tmp_path / "source")
    (source / "1_Pooling").mkdir()
    (source / "1_Pooling/config.json").write_text(json.dumps({"pooling_mode_cls_token": pooling == "cls"}))
    (source / "config_sentence_transformers.json").write_text(json.dumps({"prompts": {"query": "search "}}))
    fetch_model(Embedding(model=str(source)), tmp_path / "kept")
    texts = ["galaxy star telescope", "tree", "storm " * 200]
    vectors = SentenceEncoder(tmp_path / "kept").encode_queries(texts)

    tokenizer = transformers.AutoTokenizer.from_pretrained(source)
    network = transformers.AutoModel.from_pretrained(source)
    for text, vector in zip(texts, vectors, strict=True):
        with torch.no_grad():
            tokens = tokenizer(f"search {text}", truncation=True, max_length=64, return_tensors="pt")
            states = network(**tokens).last_hidden_state[0].numpy()
        assert vector == pytest.approx(
            normalize_rows(states[0] if pooling == "cls" else states.mean(0)), abs=1e-5
        )


def test_a_folder_without_a_model_is_refused(tmp_path):
    with pytest.raises(CitelensError, match="holds no encoder"):
        fetch_model(Embedding(model=str(tmp_path)), tmp_path / "kept")


def test_a_missing_model_is_fetched_again_only_once_it_is_within_reach(tmp_path, monkeypatch, corpus):
    fetch_model(Embedding(), tmp_path / "kept", next_attempt(DEFAULT_MODEL, tmp_path / "kept"))
    assert "could not be downloaded" in ModelDescription.read(tmp_path / "kept").missing
    encode_papers(corpus, tmp_path / "kept", tmp_path / "vectors")
    assert load_paper_vectors(tmp_path / "vectors") is None
    assert next_attempt(DEFAULT_MODEL, tmp_path / "kept") == ""

    monkeypatch.setattr(fetch, "_hub_problem", lambda model: None)
    attempt = next_attempt(DEFAULT_MODEL, tmp_path / "kept")
    assert attempt != ""
    ModelDescription(DEFAULT_MODEL, attempt=attempt).write(tmp_path / "kept")
    assert next_attempt(DEFAULT_MODEL, tmp_path / "kept") == attempt


@pytest.mark.parametrize("off", [None, False, "off", "none"])
def test_the_encoder_can_be_switched_off(off):
    assert Embedding(model=off).model is None


def test_each_text_is_encoded_once_and_the_opening_stands_in_for_an_abstract(tmp_path, model, monkeypatch):
    body = [{"heading": "Introduction", "paragraphs": [paragraph("Galaxy star telescope.")]}]
    records = [
        paper("a", title="Storm", abstract="Galaxy star telescope."),
        paper("b", "2020-02", title="Storm", sections=body),
        paper("c", "2020-03", title="Music"),
    ]
    encoded, encode = [], SentenceEncoder.encode_papers
    monkeypatch.setattr(
        SentenceEncoder, "encode_papers", lambda self, papers: encoded.extend(papers) or encode(self, papers)
    )
    for count in (2, 3):
        corpus = make_corpus(tmp_path / str(count), records[:count])
        encode_papers(corpus, model, corpus.parent / "vectors", Cache(tmp_path / "cache"))
    assert encoded == [["Storm.", "Galaxy star telescope."], ["Music"]]
    assert np.array_equal(
        load_paper_vectors(tmp_path / "2/vectors"), load_paper_vectors(tmp_path / "3/vectors")[:2]
    )


def test_citation_markers_are_not_encoded():
    sentences = paper_sentences("Why?", "We extend Okoro et al. (2010) to\nmusic. It works [CITATION].")
    assert [sentence.split()[0] for sentence in sentences] == ["Why?", "We", "It"]
    assert not any(word in " ".join(sentences) for word in ("Okoro", "2010", "CITATION"))
