"""Other libraries load the exported encoders and vectors, and an export replaces nothing."""

import json
import shutil
import tarfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import torch
from gensim.models import KeyedVectors
from safetensors import safe_open
from transformers import AutoModel, AutoTokenizer

from citelens import Lens
from citelens.forecast.neural.checkpoints import derive_longformer
from citelens.forecast.neural.chunking import Chunk
from citelens.forecast.neural.current import load_saved_model
from citelens.io import store
from citelens.similarity.facets import FACETS

BERT_METHOD = "hier_first_transformer"
PAPER = "synthetic-000450"
# The texts differ in length, so one is padded, and the tokenizer does not know "zebra".
TEXTS = ["we use the kernel zebra algorithm for the galaxy problem, and a tree for speech.", "a tree"]


@pytest.fixture(scope="module")
def with_encoders(tmp_path_factory):
    """Return the first release's results with their fine-tuned BERT, and with a derived Longformer added."""
    folder = tmp_path_factory.mktemp("encoders")
    with tarfile.open(Path(__file__).with_name("release") / "results.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    encoders = folder / "results/field/current/encoders"
    saved = store.load(encoders / BERT_METHOD)
    bert = AutoModel.from_pretrained(folder / "results/checkpoints" / saved["checkpoint"])
    longformer = derive_longformer(bert, 96, 8)
    weights = {f"encoder.model.{name}": value.numpy() for name, value in longformer.state_dict().items()}
    weights |= {"head.linear.weight": np.zeros((1, 16)), "head.linear.bias": np.zeros(1)}
    random = np.random.default_rng(0)  # Noise stands in for the training.
    tuned = {name: np.float32(value + random.normal(0, 0.2, value.shape)) for name, value in weights.items()}
    store.save(encoders / "longformer/weights", tuned)
    settings = saved["recipe"] | {"chunk_tokens": 96, "window": 8, "epochs": 1, "rate": 1e-3}
    store.save(encoders / "longformer", saved | {"method": "longformer", "seed": 0, "recipe": settings})
    return folder / "results"


@torch.no_grad()
def cls_vectors(folder):
    """Return the [CLS] vectors of the texts, as a user of Hugging Face's classes computes them."""
    model, tokenizer = AutoModel.from_pretrained(folder), AutoTokenizer.from_pretrained(folder)
    inputs = tokenizer(TEXTS, padding=True, return_tensors="pt")
    if model.config.model_type == "longformer":
        inputs["global_attention_mask"] = (inputs.input_ids == tokenizer.cls_token_id).long()
    return model(**inputs).last_hidden_state[:, 0]


@pytest.mark.parametrize(
    ("method", "model_type", "rate"), [(BERT_METHOD, "bert", None), ("longformer", "longformer", 1e-3)]
)
def test_an_exported_encoder_gives_the_tuned_vectors(
    tmp_path, run_command, with_encoders, method, model_type, rate
):
    out = tmp_path / "new/encoder"
    run_command(with_encoders, "export", "encoder", out, "--method", method)
    assert json.loads((out / "config.json").read_text())["model_type"] == model_type

    (checkpoint,) = (with_encoders / "checkpoints").glob("*/")
    saved = (
        load_saved_model(with_encoders / "field/current/encoders" / method, checkpoint.parent).cpu().eval()
    )
    token_ids = AutoTokenizer.from_pretrained(checkpoint)(TEXTS).input_ids
    with torch.no_grad():
        expected = saved.encoder([Chunk(np.array(ids), len(ids)) for ids in token_ids])
    exported = cls_vectors(out)
    torch.testing.assert_close(exported, expected, atol=2e-5, rtol=0)
    assert (exported - cls_vectors(checkpoint)).abs().max() > 1e-3

    other_weights = {name: value for name, value in saved.state_dict().items() if "encoder." not in name}
    assert (len(other_weights) > 2) == (method == BERT_METHOD)  # Only that has a layer over the sections.
    with safe_open(out / "forecast_head.safetensors", "pt") as file:
        torch.testing.assert_close({name: file.get_tensor(name) for name in file.keys()}, other_weights)  # noqa: SIM118
        settings = json.loads(file.metadata()["training_settings"])
    assert settings == json.loads((out / "training_settings.json").read_text())
    assert (settings["method"], settings["overlap"], settings["rate"]) == (method, 4, rate)


def test_the_only_encoder_needs_no_name_and_may_go_into_an_empty_folder(tmp_path, with_encoders):
    copy = shutil.copytree(with_encoders, tmp_path / "results")
    shutil.rmtree(copy / "field/current/encoders/longformer")
    (tmp_path / "empty").mkdir()
    folder = Lens(copy).export_encoder(tmp_path / "empty")
    assert json.loads((folder / "training_settings.json").read_text())["method"] == BERT_METHOD
    assert not list(folder.glob(".*"))


def test_an_encoder_that_cannot_be_exported_gets_the_next_step(tmp_path, run_command, results, with_encoders):
    def refusal(results, *options):
        return run_command(results, "export", "encoder", tmp_path / "out", *options, status=1)

    assert "`forecast.save_encoders: [METHOD]`" in refusal(results)
    assert f"--method with one of: {BERT_METHOD}, longformer" in refusal(with_encoders)
    assert "`forecast.save_encoders: [bert_first]`" in refusal(with_encoders, "--method", "bert_first")
    shutil.copytree(with_encoders / "field", tmp_path / "copy/field")
    assert "Copy it from the original results" in refusal(tmp_path / "copy", "--method", "longformer")
    assert not (tmp_path / "out").exists()


def test_the_parquet_vectors_are_the_learned_facet_vectors(tmp_path, run_command, results):
    run_command(results, "export", "vectors", tmp_path / "all.parquet")
    table = pd.read_parquet(tmp_path / "all.parquet").set_index("paper_id")
    assert (list(table.columns), len(table)) == (list(FACETS), 480)
    for facet, learned in zip(FACETS, Lens(results).index.paper_features.facets, strict=True):
        assert np.array_equal(np.stack(table[facet]), learned)
    run_command(results, "export", "vectors", tmp_path / "one.parquet", "--facet", "Methods")
    pd.testing.assert_frame_equal(pd.read_parquet(tmp_path / "one.parquet"), table[["method"]].reset_index())


@pytest.mark.parametrize("facet", [None, "result"])
def test_gensim_finds_the_neighbours_by_the_mean_cosine_of_the_facets(tmp_path, results, facet):
    lens = Lens(results)
    vectors = KeyedVectors.load(str(lens.export_vectors(tmp_path / "papers.kv", facet=facet)))
    learned = lens.index.paper_features.facets[[FACETS.index(facet)] if facet else slice(None)]
    cosines = np.mean([matrix @ matrix[lens.resolver.resolve(PAPER)] for matrix in learned], axis=0)
    expected = pd.Series(cosines, lens.results_store.papers.paper_id).drop(PAPER).nlargest(5).to_dict()
    assert dict(vectors.most_similar(PAPER, topn=5)) == pytest.approx(expected, abs=1e-5)
    assert [path.name for path in tmp_path.iterdir()] == ["papers.kv"]


def test_an_export_replaces_nothing_and_names_the_formats(tmp_path, run_command, with_encoders):
    def refusal(*arguments):
        return run_command(with_encoders, "export", *arguments, status=1)

    file = tmp_path / "mine.parquet"
    file.write_text("mine")
    assert "exists already" in refusal("vectors", file)
    assert "exists already" in refusal("encoder", file, "--method", BERT_METHOD)
    assert "exists already" in refusal("encoder", tmp_path, "--method", BERT_METHOD)
    assert "Use .parquet, or .kv" in refusal("vectors", tmp_path / "new.csv")
    assert "objective, method, result" in refusal("vectors", tmp_path / "new.kv", "--facet", "style")
    assert (list(tmp_path.iterdir()), file.read_text()) == ([file], "mine")
