"""Measure `citelens suggest`: what it finds, how well its scores are calibrated, and when it abstains.

python benchmarks/suggest.py ML_RESULTS ECOLOGY_RESULTS DATA FOLDER --split test
python benchmarks/suggest.py ML_RESULTS ECOLOGY_RESULTS DATA FOLDER --speed

The results are indexes of arxiv-ml and wos-ecology, with sentence vectors. DATA holds journals/ and samples/.
FOLDER keeps the cut indexes and the parsed files, and must be emptied when the code that makes them changes.
The settings were chosen on the split `development`. suggest_drafts.py says how references are hidden.
"""

import argparse
import resource
import statistics
import subprocess
import sys
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from suggest_drafts import Case, Field, Index, file_drafts

from citelens.query.suggest import DEFAULT_FOR_DRAFT
from citelens.query.suggestions.drafts import read_context
from citelens.query.suggestions.features import find_candidates
from citelens.query.suggestions.field import FieldSigns, field_signs, is_in_field
from citelens.query.suggestions.ranking import MIN_SCORE, rank
from citelens.text.months import parse_month


class Split(NamedTuple):
    """For each field, the index's last month and the months after which and until which drafts appear."""

    ml: tuple[str, str, str]
    ecology: tuple[str, str, str]
    first_file: int  # Every other file is taken, from this one on.
    n_drafts: int


SPLITS = {
    "development": Split(("2021-04", "2021-08", "2021-10"), ("2014-12", "2016-12", "2017-12"), 0, 20),
    "test": Split(("2021-04", "2021-10", "2022-04"), ("2014-12", "2017-12", "2019-12"), 1, 100),
}
# The files whose names start so are in or next to a corpus's field. They are model-labelled, by their titles.
NEAR_ML = """03BLIP Baevski He-2015 Hu-2018 NIPS abernethy afkanpour Gao-2021 Li-2013 Wang-paper Advancing
1906.02444"""
NEAR_ECOLOGY = """3-190 PMC12092414 PMC12103844 Boettiger 10.1590 PMC12077731 PMC12091794 PMC3519842
journal.pone.0115884 2025.06. Fischer PMC4417228 PMC4456599 PMC4521097 PMC5143358 PMC11850956 PMC12062420
2023.03.05"""
N_SENTENCES_PER_DRAFT = 2
N_DRAFTS_PER_LIBRARY = 5
SCORE_BINS = [0, MIN_SCORE, 0.05, 0.1, 0.2, 0.4, 0.7, 1]
# Each baseline ranks the same candidates, none of them cited, by one plain measure.
BASELINES = {
    "Most cited": "citations",
    "BM25 of the abstract": "topic words",
    "Sentence vectors": "meaning",
    "Cited by similar papers": "cited by neighbours",
    "Co-citation": "co-cited, mean",
    "BM25 of the best sentence": "words, in its best sentence",
}


def ask(field: Field, index: Index, case: Case) -> dict[str, Any]:
    """Return the signs of a draft's field, and its list as it would be if nothing were withheld."""
    draft, works = case.draft, index.works
    meaning = field.meaning(index, draft)
    n_known = sum(map(bool, works.named_by(draft.references)))
    signs = field_signs(works.results_store, draft, meaning, n_known, works.known_share)
    is_refused = not case.hidden and not is_in_field(signs, draft.is_context)  # Then no list is needed.
    candidates = None if is_refused else find_candidates(works, draft, meaning)
    top = 10 if draft.is_context else DEFAULT_FOR_DRAFT
    suggestions = rank(works, draft, candidates, top, min_score=0) if candidates else []
    hidden = set().union(*case.hidden)
    outcome = {
        **signs._asdict(),
        "is_sentence": draft.is_context,
        "scores": np.array([suggestion.score for suggestion in suggestions]),
        "is_right": np.array([suggestion.work in hidden for suggestion in suggestions], bool),
        "is_placed": [s.sentence in case.places[s.work] for s in suggestions if s.work in case.places],
        "n_hidden": len(case.hidden),
        "n_findable": sum(map(bool, case.hidden)),
    }
    for name, feature in BASELINES.items() if candidates else ():
        values = np.nan_to_num(candidates.features[feature][:, 0], nan=-np.inf)
        best = np.argsort(-values, kind="stable")[:top]
        outcome[name] = np.isin(candidates.works[best[np.isfinite(values[best])]], list(hidden)).sum()
    return outcome


def indexes(field: Field, months: tuple[str, ...], n_drafts: int) -> Iterator[tuple[str, Index, np.ndarray]]:
    """Yield each kind of index with the rows of its drafts. Libraries come several times."""
    cut, after, until = map(parse_month, months)
    earlier, later = np.arange(len(field.corpus.as_of(cut))), field.rows_between(after, until)
    whole = field.index(months[0], earlier)
    yield "whole", whole, later[:n_drafts]
    yield "whole, no encoder", whole._replace(has_encoder=False), later[: n_drafts // 2]
    libraries = islice(field.libraries(cut, later, N_DRAFTS_PER_LIBRARY), n_drafts // 10)
    for number, (rows, drafts) in enumerate(libraries):
        library = field.index(f"{months[1]}-reader-{number}", rows, tables=[])
        yield "50 abstracts", library, drafts
        yield "50 abstracts, no encoder", library._replace(has_encoder=False), drafts


def run(ml: Field, ecology: Field, data: Path, folder: Path, split: Split, only: str | None) -> pd.DataFrame:
    """Return the outcome of every draft and sentence, in its field and in the other."""
    files = sorted(data.glob("journals/*/*.pdf")) + sorted(data.glob("samples/biorxiv_jats/*.xml"))
    from_files = file_drafts(files[split.first_file :: 2], folder / "files")
    outcomes = []
    for name, field, months, near, other, other_months in (
        ("arxiv-ml", ml, split.ml, NEAR_ML, ecology, split.ecology),
        ("wos-ecology", ecology, split.ecology, NEAR_ECOLOGY, ml, split.ml),
    ):
        if only not in (None, name):
            continue
        rows = other.rows_between(*map(parse_month, other_months[1:]))[: split.n_drafts // 2]
        foreign = [
            (file, draft) for file, draft in from_files.items() if not file.startswith(tuple(near.split()))
        ]
        foreign += [(f"row {row}", other.whole_draft(row)) for row in rows]
        for number, (kind, index, later) in enumerate(indexes(field, months, split.n_drafts)):
            cases = [(True, row, field.case(index, row)) for row in later]
            # The libraries share the drafts from other fields among them.
            others = foreign if number < 2 else foreign[number // 2 - 1 :: split.n_drafts // 10]
            cases += [(False, source, Case(draft, [], {})) for source, draft in others]
            if kind.startswith("whole"):
                for row in later:
                    cases += [
                        (True, row, case) for case in field.context_cases(index, row, N_SENTENCES_PER_DRAFT)
                    ]
                for source, draft in others:
                    citing = [sentence for sentence in draft.sentences if sentence.keys] or draft.sentences
                    cases.append(
                        (
                            False,
                            source,
                            Case(
                                read_context(citing[len(citing) // 2].text.replace("[CITATION]", "[?]")),
                                [],
                                {},
                            ),
                        )
                    )
            for in_field, source, case in cases:
                labels = {"corpus": name, "index": kind, "in_field": in_field, "source": str(source)}
                outcomes.append(labels | ask(field, index, case))
    return pd.DataFrame(outcomes)


def report(outcomes: pd.DataFrame) -> None:
    """Print the tables of docs/suggest.md."""
    signs = outcomes[list(FieldSigns._fields)].astype(object)
    signs = map(FieldSigns._make, signs.where(signs.notna(), None).to_numpy())
    fits = list(map(is_in_field, signs, outcomes.is_sentence))
    shown = [(scores >= MIN_SCORE) & fit for scores, fit in zip(outcomes.scores, fits, strict=True)]
    outcomes = outcomes.assign(fits=fits, shown=shown)
    summary, baselines, calibration = {}, {}, {}
    for key, group in outcomes.groupby(["is_sentence", "corpus", "index"], sort=False):
        name = f"{'Sentences' if key[0] else 'Drafts'}: {key[1]}, {key[2]}"
        own, foreign = group[group.in_field], group[~group.in_field]
        if own.empty:
            continue
        scores, is_right, is_shown = (
            np.concatenate(own[column].tolist()) for column in ("scores", "is_right", "shown")
        )
        n_found, n_findable = (is_right & is_shown).sum(), own.n_findable.sum()
        placed = own.is_placed.sum()
        summary[name] = {
            "Other fields: nothing": f"{sum(not listed.any() for listed in foreign.shown)} of {len(foreign)}",
            "In field": len(own),
            "Right ones kept": f"{n_found} of {is_right.sum()}",
            "Listed": f"{is_shown.sum() / len(own):.1f}",
            "Precision": f"{n_found / max(is_shown.sum(), 1):.3f}",
            "Recall": f"{n_found / n_findable:.3f}",
            "Findable": f"{n_findable / own.n_hidden.sum():.0%}",
            "Right sentence": f"{np.mean(placed):.0%}" if placed and not key[0] else "",
        }
        found = {"`suggest`": is_right.sum(), **own[list(BASELINES)].sum()}
        baselines[name] = {
            method: f"{n / len(scores):.3f} / {n / n_findable:.3f}" for method, n in found.items()
        }
        bins = pd.DataFrame({"score": scores, "is_right": is_right}).groupby(pd.cut(scores, SCORE_BINS))
        calibration[name] = {
            str(span): f"{part.score.mean():.2f}: {part.is_right.mean():.2f} ({len(part)})"
            for span, part in bins
        }
    print_table("The list as it is shown", summary)
    print_table("Precision / recall, nothing withheld", baselines)
    print_table("Mean score: share right (number)", calibration)


def print_table(heading: str, rows: dict[str, dict[str, Any]]) -> None:
    table = pd.DataFrame.from_dict(rows, orient="index").fillna("").astype(str)
    print(f"\n| {heading} | {' | '.join(table.columns)} |\n|---|{'---:|' * table.shape[1]}")
    for name, cells in table.iterrows():
        print(f"| {name} | {' | '.join(cells)} |")


def measure_speed(results: Path, data: Path) -> None:
    """Print the CPU time of whole processes, with that of the processes that they start."""
    sentences = [
        "Dropout [?] prevents overfitting",
        "One-stage detectors are fast",
        "Bananas are rich in potassium",
    ]
    questions = {
        "A PDF": [[file] for file in sorted(data.glob("journals/ml-conf/*.pdf"))[:5]],
        "--context": [["--context", sentence] for sentence in sentences],
    }
    for name, arguments in questions.items():
        seconds = []
        for words in arguments:
            before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
            command = [Path(sys.executable).with_name("citelens"), "suggest", *words, "--results", results]
            subprocess.run(command, check=True, capture_output=True)
            seconds.append(sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before)
        print(f"{name}: median {statistics.median(seconds):.2f} CPU-seconds, slowest {max(seconds):.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    for name in ("ml_results", "ecology_results", "data", "folder"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--split", choices=SPLITS, default="development")
    parser.add_argument("--corpus", choices=["arxiv-ml", "wos-ecology"], help="Index only this one.")
    parser.add_argument("--drafts", type=int, help="This many drafts, at least 10, ask the whole index.")
    parser.add_argument("--speed", action="store_true")
    arguments = parser.parse_args()
    if arguments.speed:
        measure_speed(arguments.ml_results, arguments.data)
        return
    fields = [
        Field(results, arguments.folder) for results in (arguments.ml_results, arguments.ecology_results)
    ]
    split = SPLITS[arguments.split]
    split = split._replace(n_drafts=arguments.drafts or split.n_drafts)
    outcomes = run(*fields, arguments.data, arguments.folder, split, arguments.corpus)
    # With these outcomes, the thresholds can be chosen without another run.
    outcomes.to_pickle(arguments.folder / f"{arguments.split}-{arguments.corpus}-{split.n_drafts}.pickle")
    report(outcomes)


if __name__ == "__main__":
    main()
