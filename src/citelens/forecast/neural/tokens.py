"""Tokenise the corpus once per tokenizer, with the special tokens that frame an input."""

import json
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from transformers import AutoTokenizer

from citelens.corpus.pieces import write_pieces
from citelens.corpus.view import Corpus
from citelens.progress import track


def tokenize(corpus_folder: Path, checkpoint: Path, out: Path) -> None:
    corpus = Corpus.open(corpus_folder)
    write_tokens(track(corpus.texts(), "papers tokenised", len(corpus)), checkpoint, out)


def write_tokens(texts: Iterable[tuple[int, list[str]]], checkpoint: Path, out: Path) -> None:
    tokenizer = AutoTokenizer.from_pretrained(checkpoint).backend_tokenizer
    tokenizer.no_truncation()
    tokenizer.no_padding()
    tokenizer.encode_special_tokens = True  # "[SEP]" in a paper about BERT is text
    papers = (
        (row, [piece.ids for piece in tokenizer.encode_batch_fast(pieces, add_special_tokens=False)])
        for row, pieces in texts
    )
    write_pieces(out, papers, np.min_scalar_type(tokenizer.get_vocab_size()))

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
