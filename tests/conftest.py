import os

os.environ["HF_HUB_OFFLINE"] = "1"  # before transformers loads: tests reach no network

import pytest
import torch
from builders import make_corpus, save_bert, synthetic_records
from hypothesis import settings

from citelens.forecast.neural.tokens import tokenize

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=100, database=None)
settings.load_profile("seeded")
torch.set_num_threads(1)


@pytest.fixture(scope="session")
def checkpoint(tmp_path_factory):
    return save_bert(tmp_path_factory.mktemp("bert"))


@pytest.fixture(scope="session")
def records():
    """Six papers a month, from 2018-01 to 2021-04."""
    return synthetic_records(papers=240, months=40)


@pytest.fixture(scope="session")
def corpus(tmp_path_factory, records):
    return make_corpus(tmp_path_factory.mktemp("corpus"), records)


@pytest.fixture(scope="session")
def tokens(corpus, checkpoint):
    tokenize(corpus, checkpoint, corpus.parent / "tokens")
    return corpus.parent / "tokens"
