"""Small papers, corpora and checkpoints, made on the spot."""

import json
import math
import shutil
import string
from contextlib import nullcontext
from unittest.mock import patch

import torch
import transformers
from tiny_encoder import save_tiny_encoder

from citelens.config.corpora import Synthetic
from citelens.config.embedding import Embedding
from citelens.config.forecast import Forecast, TrainConfig
from citelens.config.methods import Registry
from citelens.corpus.build import build_corpus
from citelens.corpus.staging import stage_folder
from citelens.demo import synthetic
from citelens.embedding.fetch import fetch_model
from citelens.embedding.papers import encode_papers
from citelens.forecast.fused.current import train_current
from citelens.forecast.job import BacktestJob
from citelens.forecast.neural.backtest import TrainingRun
from citelens.forecast.registry import ARCHITECTURES, FORECASTERS
from citelens.forecast.terms import hash_papers
from citelens.io.cache import Cache
from citelens.query.snapshots import publish
from citelens.search import validation
from citelens.search.build import build_index
from citelens.similarity.words import index_words
from citelens.workflow.bundle import HEADINGS

HOSTILE = '=1+1 <img src=x onerror="window.hit=1"> [bold]\x1b[31m\\input{a} & 100% }|* galaxy'

SMALL_MODEL = {
    "hidden_size": 16,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
    "intermediate_size": 32,
    "max_position_embeddings": 66,
}


def paper(paper_id, month="2020-01", **fields):
    return {
        "id": paper_id,
        "month": month,
        "title": f"The long and distinctive title of paper {paper_id}",
    } | fields


def paragraph(text):
    """In the text, {b1:[1]} is the marker "[1]" with the key b1, and {:[9]} has no key."""
    head, *parts = text.split("{")
    cites = []
    for part in parts:
        marker, rest = part.split("}")
        key, shown = marker.split(":")
        cites.append([len(head), len(head) + len(shown), key or None])
        head += shown + rest
    return {"text": head, "cites": cites}


def make_corpus(root, records, threads=1, **tables):
    """Write the records and the tables (metadata_csv="...") to root/papers, and build root/corpus."""
    folder = root / "papers"
    folder.mkdir(parents=True, exist_ok=True)
    lines = (record if isinstance(record, str) else json.dumps(record) for record in records)
    (folder / "papers.jsonl").write_text("\n".join(lines), encoding="utf-8")
    for name, text in tables.items():
        (folder / name.replace("_", ".")).write_bytes(text.encode())
    stage_folder(folder, root / "staged", Cache(root / "cache"), threads=threads)
    build_corpus(folder, root / "staged", root / "corpus")
    return root / "corpus"


def synthetic_records(**settings):
    """Without the references' years, so that tests can point a reference at another paper by its title."""
    records = list(synthetic.generate_papers(Synthetic(**settings)))
    for record in records:
        record["references"] = [reference | {"year": None} for reference in record["references"]]
    return records


def make_vectors(folder, corpus, encoder=True):
    """The papers' vectors in folder/vectors, by the tiny encoder, or as they are left without an encoder."""
    for name in ("sentence_encoder", "vectors"):  # As Snakemake does, since published files are hard links.
        shutil.rmtree(folder / name, ignore_errors=True)
    model = str(save_tiny_encoder(folder / "tiny_encoder")) if encoder else None
    fetch_model(Embedding(model=model), folder / "sentence_encoder")
    encode_papers(corpus, folder / "sentence_encoder", folder / "vectors")
    return folder / "vectors"


def make_results(folder, records, search=True, encoder=True, reranker=False, **tables):
    """A corpus with its current model, vectors and search index, as the workflow leaves them.

    Training a reranker takes most of the time, so even a corpus that could have one gets it only on request.
    """
    corpus = make_corpus(folder, records, **tables)
    hash_papers(corpus, folder / "terms")
    train_current(corpus, folder / "terms", Forecast(), None, None, folder / "index/forecast")
    parts = {"corpus": corpus, "forecast": folder / "index/forecast"}
    parts["vectors"] = make_vectors(folder, corpus, encoder)
    if search:
        index_words(corpus, folder / "words")
        with nullcontext() if reranker else patch.object(validation, "MIN_QUERIES", math.inf):
            build_index(corpus, folder / "words", HEADINGS, 0, folder / "index/search", parts["vectors"])
        parts["search"] = folder / "index/search"
    publish(folder / "current", parts)
    return folder.parent


def forecaster(name, config=None, *entries):
    """A built-in method, or one of the entries, with the settings that the config gives it."""
    return Registry([*FORECASTERS, *entries], config or Forecast(), "forecast").method(name)


def forecast_job(method, corpus, subsets, config=None, **fields):
    """A job of a built-in method's name or of an entry, at the first point of its grid."""
    config = config or Forecast()
    method = (
        forecaster(method, config) if isinstance(method, str) else forecaster(method.name, config, method)
    )
    fields = {"point": next(iter(method.points.values())), "seed": 0} | fields
    return BacktestJob(method=method, subsets=subsets, config=config, corpus_folder=corpus, **fields)


def training_run(name, config, checkpoint, inputs, **changes):
    """A built-in neural method's run, for one epoch at a rate of 0.001 unless changed."""
    settings = forecaster(name, config).settings | {"epochs": 1, "rate": 1e-3} | changes
    return TrainingRun(ARCHITECTURES[name], TrainConfig(**settings), 0, checkpoint, inputs)


def save_bert(folder):
    words = [word for topics in (*synthetic.TOPICS, synthetic.CUES) for topic in topics for word in topic]
    words += [*synthetic.WEAK, *synthetic.STRONG, *synthetic.FILLER, *string.ascii_lowercase, *".,[]"]
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *dict.fromkeys(words)]
    transformers.BertTokenizer(vocab={token: i for i, token in enumerate(tokens)}).save_pretrained(folder)
    torch.manual_seed(0)
    config = transformers.BertConfig(vocab_size=len(tokens), **SMALL_MODEL)
    transformers.BertModel(config).save_pretrained(folder)
    return folder
