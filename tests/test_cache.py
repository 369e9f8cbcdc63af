import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from tokenizers import Tokenizer

from citelens.errors import CitelensError
from citelens.forecast.neural.tokens import write_tokens
from citelens.io.cache import Cache, cache_key
from citelens.io.costs import ledger
from citelens.io.ragged import RaggedArrays, write_cached_ragged
from citelens.io.versions import VERSIONS
from citelens.similarity.words import split_words
from citelens.text.word_cache import WordCache

TEXTS = st.lists(st.sampled_from([*"aZ .\n\t,é\u0301中Σ_7\u00a0", "tree", "[SEP]", "[CITATION]"])).map(
    "".join
)


@given(TEXTS)
def test_words_one_by_one_are_those_of_the_whole_text(text):
    def convert(text):
        return [ord(letter) for word in split_words(text) for letter in word + " "]

    assert list(WordCache(convert, np.int32)(text)) == convert(text)


@given(st.lists(TEXTS, min_size=1, max_size=4))
def test_tokens_are_the_tokenizers_own(tmp_path_factory, checkpoint, pieces):
    write_tokens([(0, pieces)], checkpoint, out := tmp_path_factory.getbasetemp() / "tokens")
    plain = Tokenizer.from_file(str(checkpoint / "tokenizer.json"))
    plain.encode_special_tokens = True
    assert [*map(list, RaggedArrays(out).read(0))] == [
        plain.encode(p, add_special_tokens=False).ids for p in pieces
    ]


def test_only_new_or_changed_papers_are_prepared_and_all_after_damage(tmp_path):
    def update(out, texts, recipe="a"):
        made = []
        sources = enumerate([text] for text in texts)
        write_cached_ragged(
            tmp_path / out,
            Cache(tmp_path / "kept"),
            sources,
            lambda _, s: made.extend(s) or [[*s[0].encode()]],
            recipe,
            "u1",
        )
        assert [
            RaggedArrays(tmp_path / out).whole(row).tobytes().decode() for row in range(len(texts))
        ] == texts
        return made

    assert update("1", ["one", "two"]) == ["one", "two"]
    assert update("2", ["new", "one", "twoo"]) == ["new", "twoo"]
    assert update("3", ["one"], "b") == ["one"]
    assert update("4", ["one", "two"]) == []  # No entry was deleted meanwhile.
    for file in [*tmp_path.glob("kept/*/*"), tmp_path / "3/values.bin"]:
        file.write_bytes(file.read_bytes()[:-1])
    assert update("5", ["one"], "b") == ["one"]
    with pytest.raises(CitelensError, match=r"is damaged .* Delete it"):
        RaggedArrays(tmp_path / "3")


def test_an_entry_that_is_cut_short_counts_as_absent(tmp_path):
    Cache(tmp_path).put("key", [np.arange(5), np.ones((2, 3))])
    np.testing.assert_equal(Cache(tmp_path).get("key"), [np.arange(5), np.ones((2, 3))])
    content = (file := tmp_path / "ke/key").read_bytes()
    for size in range(len(content)):
        file.write_bytes(content[:size])
        assert Cache(tmp_path).get("key") is None


def test_a_bypassed_entry_is_not_found_and_not_deleted(tmp_path):
    Cache(tmp_path).put("key", [np.arange(5)])
    ledger.clear()  # as a new job does
    assert Cache(tmp_path, bypass=True).get("key") is None
    assert Cache(tmp_path).get("key") is not None


def test_a_stages_version_is_in_its_keys(monkeypatch):
    before = cache_key("tokenize", "data"), cache_key("hash_papers", "data")
    monkeypatch.setitem(VERSIONS, "tokenize", VERSIONS["tokenize"] + 1)
    assert cache_key("tokenize", "data") != before[0]
    assert cache_key("hash_papers", "data") == before[1]
