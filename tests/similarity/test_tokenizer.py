"""The tokeniser's options, and its character bigrams for scripts without spaces."""

from zlib import crc32

import pytest

from citelens.forecast.terms import hash_words
from citelens.similarity.words import split_words
from citelens.text.tokenizer import tokenize

SAMPLE = "A top_k of 10 in GPT-2"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("用BERT做图像分类。好", ["用", "bert", "做图", "图像", "像分", "分类", "好"]),
        ("データ・解析", ["デー", "ータ", "解析"]),
        ("신경망 학습", ["신경", "경망", "학습"]),
        ("ข้าว", ["ข้", "้า", "าว"]),
        ("Naïve Bayes—für Bäume", ["naïve", "bayes", "für", "bäume"]),
    ],
)
def test_rankers_and_forecasters_split_every_script_alike(text, words):
    assert split_words(text) == words
    assert hash_words(text).tolist() == [crc32(word.encode()) for word in words]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({}, "a top k of 10 in gpt 2"),
        ({"lowercase": False}, "A top k of 10 in GPT 2"),
        ({"keep_numbers": False}, "a top k of in gpt"),
        ({"keep_single_characters": False}, "top of 10 in gpt"),
        ({"keep_underscores": True}, "a top_k of 10 in gpt 2"),
    ],
)
def test_each_option_changes_one_rule(options, words):
    assert tokenize(SAMPLE, **options) == words.split()


def test_rankers_and_forecasters_keep_the_rules_that_stored_models_were_trained_with():
    assert split_words(SAMPLE) == ["a", "top", "k", "of", "in", "gpt"]
    assert hash_words(SAMPLE).tolist() == [crc32(word) for word in (b"top_k", b"of", b"10", b"in", b"gpt")]
