"""List each versioned stage with the stages that it depends on, and the outputs by which it is checked.

An output's files lie in one of two folders: "demo" is the results folder of the small demo run, and "extra"
holds what extra_runs.py writes. A tolerance is roughly the relative change in the floats that passes.
"""

import re
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd
from known.summaries import read_file, summarize
from lxml import html

from citelens.forecast.registry import FORECASTERS

DEMO_PAPERS = 240
# The forecasters and rankers whose scores in the report do not hinge on near ties.
STABLE_METHODS = ["tfidf", "history", "fused", "cocitation"]
# The tiny encoders forecast nearly the same for all papers, so rounding can change their rank correlation.
UNSTABLE_RHO = "development_rho"
# These arrays of the learned facets follow the signs of an SVD's axes, which depend on the CPU.
SVD_ARRAYS = r"/(facets|topics|reader\.(vectors|centres|gate))\.npy"


class Output(NamedTuple):
    """The files that match a glob, and how they are compared."""

    pattern: str
    folder: str = "demo"
    tolerance: float = 1e-4
    ignore: str | None = None  # This regex matches names such as "/path/of/file.parquet/column".
    read: Callable = read_file


class Stage(NamedTuple):
    """The stages whose results this one reads in the test, and its outputs by name."""

    needs: list[str]
    outputs: dict[str, Output]


def summarize_stage(stage, folders):
    """Return the summary of each output. `folders` maps "demo" and "extra" to their paths."""
    summaries = {}
    for name, output in stage.outputs.items():
        folder = folders[output.folder]
        files = [path for path in folder.glob(output.pattern) if path.is_file() and path.name[0] != "."]
        assert files, f"No file matches {output.pattern}. Correct the pattern in tests/known/stages.py."
        # A checkpoint's folder name ends with a hash of its path.
        names = [re.sub(r"/tokens/[^/]+", "/tokens", path.relative_to(folder).as_posix()) for path in files]
        contents = dict(zip(names, map(output.read, files), strict=True))
        summaries[name] = summarize(contents, output.ignore)
    return summaries


def _borda_counts(path):
    """Return a [query, paper] array of places counted from the bottom, which one swap changes little."""
    rankings = pd.read_parquet(path).ranked_ids
    counts = np.zeros((len(rankings), DEMO_PAPERS))
    for query, paper_ids in enumerate(rankings):
        rows = [int(paper_id.removeprefix("synthetic-")) for paper_id in paper_ids]
        counts[query, rows] = np.arange(len(rows), 0, -1)
    return counts


def _discounted_gain(path):
    """Return the mean DCG of the rankings, which stays similar even where most places differ."""
    table = pd.read_parquet(path)
    hits = [np.flatnonzero(np.isin(query.ranked_ids, query.hidden_ids)) for query in table.itertuples()]
    return float(np.sum(1 / np.log2(np.concatenate(hits) + 2)) / len(table))


def _similarities(path):
    """Return the dot products between the papers' vectors, which no rotation or sign of the axes changes."""
    vectors = np.load(path)  # [facet, paper, width]
    return vectors @ vectors.swapaxes(1, 2)


def _stable_rows(path):
    """Return the columns of one of the report's CSV tables, for the stable methods only."""
    table = pd.read_csv(path)
    return table[table.method.isin(STABLE_METHODS)].to_dict("list")


def _words(path):
    """Return the words of a text in order, without its numbers."""
    return re.findall(r"[A-Za-z]+", read_file(path))


def _page_words(path):
    """Return the distinct words of the page's prose and headings. Cells hold run times and versions."""
    outside = "not(ancestor::td or ancestor::svg or ancestor::pre or ancestor::style)"
    texts = html.parse(path).xpath(f"//body//text()[{outside}]")
    return sorted(set(re.findall(r"[A-Za-z]{4,}", " ".join(texts))))


def _extra(pattern, **options):
    return Output(pattern, folder="extra", **options)


def _backtests(names, **options):
    return {name: Output(f"demo/forecast/runs/{name}/*/*", **options) for name in names}


def _rankings(ranker, tolerance):
    return Output(f"demo/eccp/*/rankings/{ranker}.parquet", tolerance=tolerance, read=_borda_counts)


def _gain(ranker, tolerance):
    return Output(f"demo/eccp/*/rankings/{ranker}.parquet", tolerance=tolerance, read=_discounted_gain)


def _facet_ranker(ranker):
    rankings = _extra(f"rank/{ranker}.parquet", tolerance=0.02, read=_borda_counts)
    return Stage(["learn_facets"], {"rankings": rankings})


_NEURAL = [entry.name for entry in FORECASTERS if entry.architecture]
_FUSED = [entry.name for entry in FORECASTERS if entry.rule == "fuse"]
_TASK = ["draw_queries", "index_words"]
_RANKERS = {
    "rank.line": Stage(_TASK, {"rankings": _rankings("line", 0.02)}),
    "rank.facet_text": _facet_ranker("facet_text"),
    "rank.facet_line": _facet_ranker("facet_line"),
    "rank.tfidf": Stage(_TASK, {"rankings": _rankings("tfidf", 0.005)}),
    "rank.sentence_cosine": Stage(
        [*_TASK, "encode_papers"], {"rankings": _rankings("sentence_cosine", 0.005)}
    ),
    "rank.cocitation": Stage(_TASK, {"rankings": _rankings("cocitation", 0.005)}),
    # Many places in these three rankings depend on the CPU, so only their quality is compared.
    "rank.fasttext": Stage(["train_word_vectors"], {"gain": _gain("fasttext", 0.02)}),
    "rank.facet_learned": Stage(["learn_profiles"], {"gain": _gain("facet_learned", 0.04)}),
    "rank.reranked": Stage(["learn_profiles", "encode_papers"], {"gain": _gain("reranked", 0.2)}),
}
VERSIONED_STAGES = {
    "generate_demo": Stage([], {"papers": Output("demo/generated/*")}),
    # The fake services hold the demo's papers.
    "fetch_papers": Stage(["generate_demo"], {"papers": _extra("fetch_papers/**/*")}),
    # The two fields that are ignored hold today's date.
    "fetch_citations": Stage(
        ["generate_demo"], {"citations": _extra("fetch_citations/*/*", ignore="/(notes|complete_until)$")}
    ),
    "fetch_wikipedia": Stage([], {"text": _extra("fetch_wikipedia/*/*")}),
    "fetch_labels": Stage([], {"labels": _extra("fetch_labels/**/*")}),
    "read_papers": Stage(
        ["generate_demo"],
        {
            "demo": Output("demo/staged/*"),
            "pdfminer": _extra("read_papers/pdfminer/*"),
            "samples": _extra("read_papers/samples/*"),
        },
    ),
    "link_papers": Stage(
        ["read_papers"], {"demo": Output("demo/corpus/*"), "samples": _extra("link_papers/samples/*")}
    ),
    "make_subsets": Stage(
        ["link_papers"],
        {"subsets": Output("demo/forecast/subsets.parquet"), "plan": Output("demo/forecast/plan.json")},
    ),
    "tokenize": Stage(["link_papers"], {"tokens": Output("demo/forecast/tokens/*/*")}),
    "hash_papers": Stage(["link_papers"], {"terms": Output("demo/forecast/terms/*")}),
    "freeze_features": Stage(["make_subsets", "tokenize"], {"features": Output("demo/forecast/frozen/*/*")}),
    "forecast.neural": Stage(["freeze_features"], _backtests(_NEURAL, tolerance=2e-5, ignore=UNSTABLE_RHO)),
    "forecast.tfidf": Stage(
        ["make_subsets", "hash_papers"],
        {"trials": Output("demo/forecast/trials/tfidf/*"), **_backtests(["tfidf"])},
    ),
    "forecast.fused": Stage(["hash_papers", "forecast.neural"], _backtests(_FUSED)),
    "choose_point": Stage(["forecast.tfidf"], {"choice": Output("demo/forecast/grid/*")}),
    "collect_predictions": Stage(
        ["forecast.fused", "choose_point"],
        {
            "predictions": Output("demo/forecast/predictions.parquet"),
            "curves": Output("demo/forecast/curves.parquet", ignore=UNSTABLE_RHO),
        },
    ),
    # In this model and in the search index, "corpus" is a fingerprint of the input.
    "train_current": Stage(
        ["hash_papers"],
        {"model": Output("demo/index/forecast/**/*", tolerance=1e-3, ignore="values/corpus$")},
    ),
    "draw_queries": Stage(
        ["link_papers"],
        {"queries": Output("demo/eccp/queries.parquet"), "plan": Output("demo/eccp/plan.json")},
    ),
    "index_words": Stage(["link_papers"], {"words": Output("demo/eccp/words/*")}),
    "train_word_vectors": Stage(_TASK, {"vectors": Output("demo/eccp/*/word_vectors.npz", tolerance=0.005)}),
    "learn_facets": Stage(_TASK, {"facets": _extra("learn_facets/*", tolerance=1e-3)}),
    "learn_profiles": Stage(
        _TASK,
        {
            "profiles": Output("demo/eccp/*/profiles/*", ignore=SVD_ARRAYS),
            "topics": Output("demo/eccp/*/profiles/topics.npy", read=_similarities),
            "facets": Output("demo/eccp/*/profiles/facets.npy", tolerance=0.15, read=_similarities),
        },
    ),
    "encode_papers": Stage(["link_papers"], {"vectors": Output("demo/vectors/papers.npy", tolerance=0.005)}),
    **_RANKERS,
    # The map's layout, the reranker's trained layers and its scores amplify rounding errors. The network's
    # first two arrays are the mean and the scale of its features, and are compared.
    "build_index": Stage(
        ["index_words", "encode_papers"],
        {
            "index": Output(
                "demo/index/search/**/*",
                ignore=rf"{SVD_ARRAYS}|/map\.|/network/\d|meaning|values/(corpus$|comparison)",
            ),
            "facets": Output("demo/index/search/facets.npy", tolerance=0.15, read=_similarities),
            "meaning": Output("demo/index/search/profiles/*meaning.npy", tolerance=0.01),
            "features": Output("demo/index/search/network/0[01].npy", tolerance=0.01),
        },
    ),
    "write_report": Stage(
        ["collect_predictions", *_RANKERS],
        {
            "forecast": Output("report/forecast.csv", tolerance=0.005, read=_stable_rows),
            "eccp": Output("report/eccp.csv", tolerance=0.005, ignore="best_ratio", read=_stable_rows),
            "markdown": Output("report/*.md", read=_words),
            "latex": Output("report/*.tex", read=_words),
            "page": Output("report/index.html", read=_page_words),
        },
    ),
}
