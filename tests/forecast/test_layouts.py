"""Checks how each input layout cuts a paper into chunks."""

import pytest
from builders import make_corpus, paper
from transformers import AutoTokenizer

from citelens.config.forecast import TrainConfig
from citelens.forecast.neural.chunking import Chunker
from citelens.forecast.neural.tokens import tokenize

LONG = " ".join("abcdefghijklmnopqrstuvwxyz")


@pytest.fixture
def read(tmp_path, checkpoint):
    parts = [("1", "tree", LONG), ("2", "graph", "node"), ("2.1", "edge", "star [SEP]")]
    sections = [{"number": n, "heading": h, "paragraphs": [{"text": text}]} for n, h, text in parts]
    front = {"title": "music", "abstract": "melody rhythm"}
    corpus = make_corpus(tmp_path, [paper("a", sections=sections, **front), paper("b", **front)])
    tokenize(corpus, checkpoint, tmp_path / "tokens")
    to_words = AutoTokenizer.from_pretrained(checkpoint).convert_ids_to_tokens

    def read(layout, row=0, **settings):
        config = TrainConfig(chunk_tokens=16, overlap=2, **settings)
        sections = Chunker(tmp_path / "tokens", layout, config).read(row)
        return [
            [(" ".join(to_words(c.tokens.tolist())), c.second_segment) for c in section]
            for section in sections
        ]

    return read


def test_a_section_holds_its_subsections_and_each_chunk_its_heading(read):
    assert read("sections", max_chunks=2) == [
        [
            ("[CLS] tree [SEP] a b c d e f g h i j k l [SEP]", 3),
            ("[CLS] tree [SEP] k l m n o p q r s t u v [SEP]", 3),
        ],
        [("[CLS] graph [SEP] node edge star [ [UNK] ] [SEP]", 3)],
    ]


def test_the_body_is_one_segment_that_runs_through_the_sections(read):
    (chunks,) = read("body", max_chunks=None)
    assert chunks[0] == ("[CLS] tree a b c d e f g h i j k l m [SEP]", 16)
    assert chunks[-1][0] == "[CLS] x y z graph node edge star [ [UNK] ] [SEP]"


def test_title_and_abstract_are_a_pair_and_stand_in_for_a_missing_body(read):
    front = [[("[CLS] music [SEP] melody rhythm [SEP]", 3)]]
    assert read("abstract") == read("body", row=1) == read("sections", row=1) == front
    assert read("sections", abstract_section=True, max_sections=1) == front
