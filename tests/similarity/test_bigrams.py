"""Scripts without spaces are split into character bigrams, for similarity and for forecasts alike."""

from zlib import crc32

import pytest

from citelens.forecast.terms import hash_words
from citelens.similarity.words import split_words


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
def test_both_tokenizers_give_the_same_words(text, words):
    assert split_words(text) == words
    assert hash_words(text).tolist() == [crc32(word.encode()) for word in words]
