"""The reranker's exercises: enumerations, each answered from evidence that its citing paper is not in."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from citelens.corpus.period import last_regular_month
from citelens.facets.learned.contrast import Contrast
from citelens.facets.learned.evidence import Witnesses
from citelens.facets.learned.features import Asked, at_once, gather, stack
from citelens.facets.learned.reader import Reader
from citelens.facets.learned.shelf import NONE, Shelf, choose
from citelens.facets.task import Task
from citelens.matrices import incidence, scale_rows
from citelens.progress import track

FOLDS = 8
PERIODS, PERIOD_MONTHS = 8, 6
MAX_LESSONS, MIN_LESSONS = 24_000, 500
FACET_STEPS = 250
# People also ask with no given paper, or with no sentence.
WITHOUT_PAPER, WITHOUT_CONTEXT, WITHOUT_HEADING = 0.08, 0.05, 0.1


class Round(NamedTuple):
    heard: np.ndarray  # the citing papers whose evidence is used
    n_known: int  # the candidates are this many first papers
    lessons: pd.DataFrame


def ask(queries: pd.DataFrame, shelf: Shelf, reader: Reader) -> Asked:
    """`queries` has given, citing, month, context and heading."""
    rows, citing, n_papers = queries.given.to_numpy(), queries.citing.to_numpy(), len(shelf.months)
    under = reader.under(queries.heading)
    barred = choose(np.where(citing < n_papers, citing, NONE), n_papers)
    contexts = reader.contexts(queries.context)
    return Asked(rows, shelf.take(rows), contexts, under, queries.month.to_numpy(), barred)


def _across(task: Task, teachers: np.ndarray) -> Iterator[Round]:
    """For queries from the corpus's own time: each fold of citing papers is answered from the others."""
    folds = np.arange(task.n_papers) % FOLDS
    for fold in range(FOLDS):
        yield Round(
            teachers & (folds != fold), task.n_papers, task.lessons[folds[task.lessons.citing] == fold]
        )


def _ahead(task: Task, teachers: np.ndarray) -> Iterator[Round]:
    """For queries from after it: each of the last periods is answered from what came before. They overlap."""
    dates = np.unique(task.months[task.months <= last_regular_month(task.months)])
    months = task.months[task.lessons.citing]
    step = max(PERIOD_MONTHS // 2, int(np.median(np.diff(dates)))) if len(dates) > 1 else 0
    span = max(PERIOD_MONTHS, step)
    for cutoff in dates[-1] - span - step * np.arange(PERIODS) if step else ():
        n_known = int(np.sum(task.months <= cutoff))
        lessons = task.lessons[(months > cutoff) & (months <= cutoff + span)]
        lessons = lessons.assign(listed=lessons.listed.map(lambda rows, n=n_known: rows[rows < n]))
        yield Round(teachers & (task.months <= cutoff), n_known, lessons[lessons.listed.map(len) > 1])


def exercises(
    task: Task, shelf: Shelf, reader: Reader, witnesses: Witnesses, contrast: Contrast, ahead: bool, seed: int
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Batches of [exercise, candidate, feature], and whether each candidate is an answer."""
    teachers = ~np.isin(np.arange(task.n_papers), task.queries.citing)
    rounds = list(_ahead(task, teachers)) if ahead else []
    if sum(len(own.lessons) for own in rounds) < MIN_LESSONS:
        rounds = list(_across(task, teachers))
    share = min(1, MAX_LESSONS / max(1, sum(len(own.lessons) for own in rounds)))
    shelf = shelf._replace(cites=scale_rows(shelf.cites, teachers))
    shelf.cites.eliminate_zeros()
    random, papers = np.random.default_rng(seed), shelf.turned()
    size = at_once(task.n_papers)
    for index, (heard, n_known, lessons) in enumerate(track(rounds, "rounds of exercises", len(rounds))):
        if index % 2 == 0:  # Facets that had learned the answers would look better than they are.
            facets = contrast.facets(heard & rounds[index + 1].heard, FACET_STEPS)
            shelf, papers = shelf._replace(facets=facets), papers._replace(facets=facets)
        lessons, evidence = lessons[random.random(len(lessons)) < share], witnesses.hear(heard)
        draws = random.random(len(lessons))
        lessons = lessons.assign(
            month=task.months[lessons.citing],
            given=np.where(draws < WITHOUT_PAPER, NONE, np.array([rows[0] for rows in lessons.listed], int)),
            context=lessons.context.where(draws < 1 - WITHOUT_CONTEXT, ""),
            heading=lessons.heading.where(draws < 1 - WITHOUT_CONTEXT - WITHOUT_HEADING, ""),
        )
        for start in range(0, len(lessons), size):
            part = lessons[start : start + size]
            rows, features = gather(ask(part, shelf, reader), papers, evidence, reader, n_known)
            owners = np.repeat(np.arange(len(part)), part.listed.map(len))
            listed = incidence(owners, np.concatenate(part.listed.tolist()), (len(part), task.n_papers))
            answers = np.take_along_axis(listed.toarray() > 0, rows, 1)
            yield stack(features)[answers.any(1)], answers[answers.any(1)]
