"""Tokenise the corpus once per tokenizer, with the special tokens that frame an input."""

import json
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike
from tokenizers import Tokenizer
from tokenizers.pre_tokenizers import BertPreTokenizer

from citelens.corpus.view import Corpus
from citelens.io.cache import Cache, cache_key
from citelens.io.progress import track
from citelens.io.ragged import write_cached_ragged
from citelens.text.word_cache import WordCache


def tokenize(corpus_folder: Path, checkpoint: Path, out: Path, cache: Cache = Cache()) -> None:
    corpus = Corpus.open(corpus_folder)
    write_tokens(track(corpus.texts(), "papers tokenised", len(corpus)), checkpoint, out, cache)


def write_tokens(
    texts: Iterable[tuple[int, list[str]]], checkpoint: Path, out: Path, cache: Cache = Cache()
) -> None:
    saved = (checkpoint / "tokenizer.json").read_text("utf-8")
    tokenizer = Tokenizer.from_str(saved)
    tokenizer.no_truncation()
    tokenizer.no_padding()
    tokenizer.encode_special_tokens = True  # "[SEP]" in a paper about BERT is text
    dtype = np.min_scalar_type(tokenizer.get_vocab_size())
    by_words = WordCache(lambda word: tokenizer.encode(word, add_special_tokens=False).ids, dtype)
    added = tokenizer.get_added_tokens_decoder().values()
    wordwise = isinstance(tokenizer.pre_tokenizer, BertPreTokenizer) and all(own.special for own in added)

    def prepare(_: int, pieces: list[str]) -> list[ArrayLike]:
        if wordwise:
            return [*map(by_words, pieces)]
        return [piece.ids for piece in tokenizer.encode_batch_fast(pieces, add_special_tokens=False)]

    write_cached_ragged(out, cache, texts, prepare, cache_key("tokenize", saved), dtype)

    frames = {}  # the special tokens before, between and after the segments
    for name, probe in (("single", tokenizer.encode("a")), ("pair", tokenizer.encode("a", "a"))):
        parts: list[list[int]] = [[] for _ in range(probe.n_sequences + 1)]
        place = 0
        for token, segment in zip(probe.ids, probe.sequence_ids, strict=True):
            if segment is None:
                parts[place].append(token)
            else:
                place = segment + 1
        frames[name] = parts
    (out / "frames.json").write_text(json.dumps(frames | {"second_type": probe.type_ids[-1]}))
