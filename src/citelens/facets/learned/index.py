"""The search index: profiles, evidence and a reranker from the whole graph, with passages and a map."""

from pathlib import Path

import numpy as np

from citelens import store
from citelens.corpus.pieces import write_pieces
from citelens.corpus.shortlist import index_papers
from citelens.corpus.view import Corpus
from citelens.facets.labels import read_headings
from citelens.facets.learned.atlas import draw_map
from citelens.facets.learned.excerpts import excerpts
from citelens.facets.learned.reranking import Reranker, train
from citelens.facets.learned.teaching import teach
from citelens.facets.task import Task
from citelens.months import UNKNOWN
from citelens.progress import track


def build_index(corpus_folder: Path, words: Path, headings: Path, seed: int, out: Path) -> None:
    corpus, task = Corpus.open(corpus_folder), Task.whole(corpus_folder, words)
    reranker = Reranker(task, teach(task, read_headings(headings), seed), ahead=True, seed=seed)
    reader, shelf = reranker.reader, reranker.shelf
    store.save(out / "evidence", reranker.witnesses.hear(np.ones(len(corpus), bool)))
    store.save(
        out / "network",
        {f"{index:02d}": layer for index, layer in enumerate(train(reranker.exercises(), seed))},
    )
    store.save(out / "titles", index_papers(corpus_folder))
    texts = track(corpus.texts(), "papers excerpted", len(corpus))
    write_pieces(out / "excerpts", ((row, [excerpts(pieces)]) for row, pieces in texts), np.uint8)
    turned = {
        f"{name}.turned": matrix for name, matrix in zip(shelf._fields, reranker.papers[:5], strict=False)
    }
    dates = task.months[task.months != UNKNOWN] if (task.months != UNKNOWN).any() else task.months
    contents = (
        reader.contents()
        | shelf._asdict()
        | turned
        | draw_map(shelf.facets, corpus.details("title").title.tolist(), seed)
    )
    store.save(out, contents | {"corpus": corpus.identity, "last_month": int(dates.max())})
