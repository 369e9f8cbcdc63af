"""Time the sentence encoder beside sentence-transformers, with its defaults, on the same model and papers.

pip install sentence-transformers
OMP_NUM_THREADS=1 python benchmarks/sentence_encoder.py RESULTS/CORPUS

The corpus must have been indexed with the default encoder. Both run on one CPU thread, and loading is not
timed. They take turns over batches of papers, so that other work on the machine slows them alike.
"""

import argparse
import time
from pathlib import Path

import numpy as np
import torch
from sentence_transformers import SentenceTransformer

from citelens.corpus.view import Corpus
from citelens.embedding.encoder import SentenceEncoder
from citelens.embedding.papers import MODEL_FOLDER, paper_sentences

ORIGINAL_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
PAPERS_PER_TURN = 128


def main() -> None:
    """Print both speeds, and how well the vectors agree, as a Markdown table."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--papers", type=int, default=256)
    arguments = parser.parse_args()
    table = Corpus.open(arguments.folder / "corpus").details("title", "abstract")
    table = table.sample(min(arguments.papers, len(table)), random_state=0)
    papers = list(map(paper_sentences, table.title, table.abstract))
    torch.set_num_threads(1)
    encoder = SentenceEncoder(arguments.folder / "vectors" / MODEL_FOLDER)
    peer = SentenceTransformer(ORIGINAL_MODEL, device="cpu")

    our_seconds, their_seconds, cosines = 0.0, 0.0, []
    for first in range(0, len(papers), PAPERS_PER_TURN):
        batch = papers[first : first + PAPERS_PER_TURN]
        start = time.process_time()
        ours = np.stack([encoded.whole for encoded in encoder.encode_papers(batch)])
        middle = time.process_time()
        theirs = peer.encode([" ".join(sentences) for sentences in batch])
        our_seconds += middle - start
        their_seconds += time.process_time() - middle
        cosines.extend((ours * theirs).sum(1))

    print("| Papers a CPU-second, citelens | sentence-transformers | Ratio | Median cosine of the two |")
    print("|---:|---:|---:|---:|")
    print(
        f"| {len(papers) / our_seconds:.0f} | {len(papers) / their_seconds:.0f} "
        f"| {their_seconds / our_seconds:.1f}x | {np.median(cosines):.3f} |"
    )


if __name__ == "__main__":
    main()
