"""Tokenises a corpus for the neural forecasters, once for each pretrained tokenizer.

A paper is a list of parts: its title, its abstract, and then each section's heading and text. Its row is its
index in the corpus. The output folder holds each part's token ids, without special tokens. Its frames.json
holds the special tokens that go around an input, which are added when a paper is cut into chunks.
"""

import json
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike
from tokenizers import Encoding, Tokenizer
from tokenizers.pre_tokenizers import BertPreTokenizer

from citelens.corpus.view import Corpus
from citelens.io.cache import Cache, cache_key
from citelens.io.progress import track
from citelens.io.ragged import write_cached_ragged
from citelens.text.word_cache import WordCache


def tokenize(corpus_folder: Path, checkpoint: Path, out: Path, cache: Cache = Cache()) -> None:
    """Write the token ids of every paper in the corpus, with the tokenizer in the checkpoint's folder."""
    corpus = Corpus.open(corpus_folder)
    write_tokens(track(corpus.texts(), "papers tokenised", len(corpus)), checkpoint, out, cache)


def write_tokens(
    texts: Iterable[tuple[int, list[str]]], checkpoint: Path, out: Path, cache: Cache = Cache()
) -> None:
    """Write the token ids of these papers, each a row and its parts. Those in the cache are not redone."""
    tokenizer_json = (checkpoint / "tokenizer.json").read_text("utf-8")
    tokenizer = Tokenizer.from_str(tokenizer_json)
    tokenizer.no_truncation()
    tokenizer.no_padding()
    tokenizer.encode_special_tokens = True  # "[SEP]" in a paper about BERT is text.
    dtype = np.min_scalar_type(tokenizer.get_vocab_size())
    encode_by_word = WordCache(lambda word: tokenizer.encode(word, add_special_tokens=False).ids, dtype)
    can_encode_by_word = _treats_words_independently(tokenizer)

    def encode(_row: int, parts: list[str]) -> list[ArrayLike]:
        if can_encode_by_word:
            return [encode_by_word(part) for part in parts]
        return [encoding.ids for encoding in tokenizer.encode_batch_fast(parts, add_special_tokens=False)]

    write_cached_ragged(out, cache, texts, encode, cache_key("tokenize", tokenizer_json), dtype)

    single, pair = tokenizer.encode("a"), tokenizer.encode("a", "a")
    frames = {"single": _frame(single), "pair": _frame(pair), "second_type": pair.type_ids[-1]}
    (out / "frames.json").write_text(json.dumps(frames))


def _treats_words_independently(tokenizer: Tokenizer) -> bool:
    """Return whether a word always gets the same tokens, so that each word need be tokenised only once."""
    added_tokens = tokenizer.get_added_tokens_decoder().values()
    splits_like_bert = isinstance(tokenizer.pre_tokenizer, BertPreTokenizer)
    return splits_like_bert and all(token.special for token in added_tokens)


def _frame(example: Encoding) -> list[list[int]]:
    """Return the special tokens before, between and after the segments of an encoded example."""
    gaps: list[list[int]] = [[] for _ in range(example.n_sequences + 1)]
    gap = 0
    for token, segment in zip(example.ids, example.sequence_ids, strict=True):
        if segment is None:
            gaps[gap].append(token)
        else:
            gap = segment + 1
    return gaps
