"""Check that a plug-in does not use what it may not know.

The method runs on the real corpus tables, and again on a copy from which the future and the hidden citations
are absent. If its answers differ, it has read them, and the run stops. The check cannot see a leak through
data from outside the corpus, such as a pretrained model or a file of features.
"""

import json
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from citelens.config.methods import Method
from citelens.corpus.truncate import write_truncated
from citelens.corpus.view import Corpus
from citelens.errors import CitelensError
from citelens.forecast.forecast_view import n_earlier_papers
from citelens.forecast.job import BacktestJob
from citelens.io.cache import Cache
from citelens.similarity.rankers import RankerInputs
from citelens.similarity.registry import Ranker
from citelens.similarity.task import Task, read_queries

MAX_QUERIES = 200


def check_forecaster(job: BacktestJob, out: Path) -> None:
    """Compare the forecasts for the job's last month with those from a corpus that ends in that month."""
    corpus, subset = job.open_corpus(), job.subsets[-1]
    n_earlier = n_earlier_papers(corpus.as_of(subset.month))

    def forecasts(corpus_folder: Path) -> np.ndarray:
        table = job.method.entry.backtest(replace(job, corpus_folder=corpus_folder, cache=Cache()))
        return table.set_index("row").prediction[subset.test].to_numpy()

    with TemporaryDirectory(dir=out.parent) as scratch:
        write_truncated(corpus, subset.month, lambda _, cited: cited >= n_earlier, Path(scratch))
        cause = (
            f"The forecasts of {job.method.name} change when later papers, later citations and the "
            "citations to the test papers are taken out, so it uses them. Read only the corpus that "
            "`monthly` passes"
        )
        _write_verdict(lambda: forecasts(job.corpus_folder), forecasts(Path(scratch)), cause, out)


def check_ranker(
    method: Method[Ranker],
    inputs: RankerInputs,
    corpus_folder: Path,
    words: Path,
    queries: Path,
    protocol: str,
    out: Path,
) -> None:
    """Compare a ranker's scores with those from a corpus and queries that do not hold the answers."""
    asked = read_queries(queries, protocol)
    hidden = pd.MultiIndex.from_frame(asked[["citing", "hidden"]].explode("hidden").astype(int))

    def is_hidden(citing: np.ndarray, cited: np.ndarray) -> np.ndarray:
        return pd.MultiIndex.from_arrays([citing, cited]).isin(hidden)

    def scores(folder: Path, query_file: Path) -> np.ndarray:
        task = Task.open(folder, words, query_file, protocol)
        return method.entry.fit(task, inputs)(task.queries[:MAX_QUERIES])

    with TemporaryDirectory(dir=out.parent) as name:
        scratch = Path(name)
        write_truncated(Corpus.open(corpus_folder), asked.until.min(), is_hidden, scratch)
        # No paper cites itself, so these answers hide nothing and reveal nothing.
        asked.assign(hidden=[[row] for row in asked.citing]).to_parquet(scratch / "queries.parquet")
        cause = (
            f"The scores of {method.name} change when the hidden citations and the later papers are taken "
            "out, so it uses them. Read only the public members of the task"
        )
        _write_verdict(
            lambda: scores(corpus_folder, queries), scores(scratch, scratch / "queries.parquet"), cause, out
        )


def _write_verdict(
    with_secrets: Callable[[], np.ndarray], without: np.ndarray, cause: str, out: Path
) -> None:
    """Write "passed", or "undecided" for a method that does not repeat its own answers. Raise on a leak."""

    def agree(one: np.ndarray, other: np.ndarray) -> bool:
        return one.shape == other.shape and np.allclose(one, other, rtol=1e-5, atol=1e-7, equal_nan=True)

    answers, verdict = with_secrets(), "passed"
    if not agree(answers, without):
        if agree(answers, with_secrets()):
            raise CitelensError(f"{cause}, and run again.")
        verdict = "undecided"
    out.write_text(json.dumps({"verdict": verdict}))
