"""Time citelens's ridge solver beside scikit-learn's solvers, on the last month of `tfidf` and of `fused`.

Accuracy is the RMS distance of the fitted values from those of the exact solution. Each peer's tolerance is
halved until it is as accurate as citelens, and only that last fit is timed. The peers need the blocks of
columns scaled and stacked into one matrix, which is timed apart. Times are the best of three, in
CPU seconds.
"""

import time
from argparse import Namespace
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple
from unittest.mock import patch

import numpy as np
from scipy import sparse
from sklearn.linear_model import Ridge
from sklearn.svm import LinearSVR
from threadpoolctl import threadpool_limits

from benchmarks.peers.timing import row
from citelens.config.forecast import Forecast
from citelens.corpus.view import Corpus
from citelens.forecast import tfidf
from citelens.forecast.fused import fitting
from citelens.forecast.fused.walk_forward import WalkForward
from citelens.forecast.ridge import Block, solve
from citelens.forecast.subsets import read_subsets
from citelens.io.ragged import RaggedArrays

TOLERANCES = 0.5 ** np.arange(4, 18)
MAX_SLOWDOWN = 10  # A peer is given up once it is this many times slower and still less accurate.


def _linear_svr(penalty: float, tol: float, intercept_scaling: float = 1) -> LinearSVR:
    """Return ridge regression by liblinear's dual coordinate descent, which penalises the intercept too.

    A larger `intercept_scaling` weakens that penalty, so the fit can be more accurate but is slower.
    """
    loss = "squared_epsilon_insensitive"
    return LinearSVR(
        C=0.5 / penalty, loss=loss, dual=True, intercept_scaling=intercept_scaling, tol=tol, random_state=0
    )


# Each makes an estimator from a penalty and a tolerance. Ridge's "sag" is left out: it is far slower, and
# scikit-learn advises against it for sparse inputs with an intercept.
PEERS: dict[str, Callable[[float, float], Any]] = {
    "Ridge, sparse_cg": lambda penalty, tol: Ridge(penalty, solver="sparse_cg", tol=tol),
    "Ridge, lsqr": lambda penalty, tol: Ridge(penalty, solver="lsqr", tol=tol),
    "LinearSVR": _linear_svr,
    "LinearSVR, intercept_scaling=2": partial(_linear_svr, intercept_scaling=2),
}


class Problem(NamedTuple):
    """The arguments with which a forecaster calls `solve`."""

    blocks: list[Block]
    target: np.ndarray
    weights: np.ndarray
    penalty: float
    setting: str


def ridge(given: Namespace) -> None:
    """Print a line for each forecaster and peer."""
    with threadpool_limits(1):
        for method, problem in _problems(given):
            _compare(method, problem)


def _problems(given: Namespace) -> Iterator[tuple[str, Problem]]:
    """Fit each forecaster's last month, which also compiles the solver, and yield what it solved."""
    settings = Forecast()
    terms = given.folder / "forecast/terms"
    subset = read_subsets(given.folder / "forecast/subsets.parquet")[-1]
    with patch.object(tfidf, "solve", wraps=solve) as spy:
        ngrams, min_papers = settings.tfidf.ngrams, settings.tfidf.min_papers
        next(
            tfidf.forecast_months(
                RaggedArrays(terms), [subset], ngrams, min_papers, settings.tfidf.penalty[0]
            )
        )
    yield "tfidf", Problem(*spy.call_args.args)
    with patch.object(fitting, "solve", wraps=solve) as spy:
        corpus = Corpus.open(given.folder / "corpus")
        WalkForward(corpus, terms, subset.month, "fused", settings).fit_linear(subset.month)
    yield "fused", Problem(*spy.call_args.args)


def _cpu_timed(work: Callable[[], Any], repeats: int = 3) -> tuple[float, Any]:
    """Return the least CPU seconds that the work took, and its result."""
    seconds = []
    for _ in range(repeats):
        start = time.process_time()
        result = work()
        seconds.append(time.process_time() - start)
    return min(seconds), result


def _compare(method: str, problem: Problem) -> None:
    """Print a line for each peer."""
    rows = np.flatnonzero(problem.weights)

    def fit_ours() -> list[np.ndarray]:
        dual = solve(*problem)
        return [block.coefficients(dual) for block in problem.blocks]

    def stack_blocks() -> sparse.csr_matrix:
        scaled = [block.matrix[rows] * block.kernel_weight**0.5 for block in problem.blocks]
        return sparse.hstack(scaled, "csr", np.float32)

    our_seconds, coefficients = _cpu_timed(fit_ours)
    stacking_seconds, inputs = _cpu_timed(stack_blocks)
    weights = problem.weights[rows]
    # A centred target keeps the intercept small, which helps the peer that penalises it.
    target = problem.target[rows] - np.average(problem.target[rows], weights=weights)
    exact_model = Ridge(problem.penalty, solver="sparse_cg", tol=1e-7)
    exact = exact_model.fit(inputs.astype(float), target.astype(float), weights).predict(inputs)

    def error(fitted: np.ndarray) -> float:
        return float(np.std(fitted - exact))  # The forecasters set the intercept afterwards.

    fitted = sum(block.matrix @ values for block, values in zip(problem.blocks, coefficients, strict=True))
    our_error = error(fitted[rows])
    for name, make_peer in PEERS.items():
        for tolerance in TOLERANCES:
            fit_peer = partial(make_peer(problem.penalty, tolerance).fit, inputs, target, weights)
            seconds, peer = _cpu_timed(fit_peer, repeats=1)
            peer_error = error(peer.predict(inputs))
            if peer_error <= our_error or seconds > MAX_SLOWDOWN * our_seconds:
                break
        seconds, _ = _cpu_timed(fit_peer)
        work = f"Ridge of `{method}` ({len(rows):,} papers, {inputs.nnz / 1e6:.1f}M values), against {name}"
        note = f"RMS error {our_error:.1e} and {peer_error:.1e}; {stacking_seconds:.2g} s more to stack"
        row(work, our_seconds, seconds, note)
