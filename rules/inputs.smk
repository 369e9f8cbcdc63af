"""Paths, and the input functions that choose among them."""

import json
from pathlib import Path

from citelens.config.facets import DEV_TASK
from citelens.workflow.stages import pass_on_force

CORPUS = RESULTS / "{corpus}" / "corpus"
FORECAST = RESULTS / "{corpus}" / "forecast"
ECCP = RESULTS / "{corpus}" / "eccp"
TABLES = {
    name: CORPUS / f"{name}.parquet" for name in ("papers", "sections", "references", "mentions", "citations")
}


def log_of(job):
    return RESULTS / "logs" / f"{job}.log"


def benchmark_of(job):
    return RESULTS / "benchmarks" / f"{job}.tsv"


def each_corpus(path, corpora=CORPORA):
    return [str(path).format(corpus=corpus) for corpus in corpora]


def stage(name, files):
    def inputs(wildcards):
        pass_on_force(workflow, name)
        return files()

    return inputs


def generated_papers(wildcards):
    return rules.generate_demo.output if CORPORA[wildcards.corpus].synthetic else []


def papers_folder(wildcards):
    return str(CORPORA[wildcards.corpus].folder or RESULTS / wildcards.corpus / "generated")


def months_of(corpus):
    plan = json.loads(Path(checkpoints.make_subsets.get(corpus=corpus).output.plan).read_text())
    return [subset["month"] for subset in plan["subsets"]]


def protocols_of(corpus):
    plans = json.loads(Path(checkpoints.draw_queries.get(corpus=corpus).output.plan).read_text())
    return [protocol for protocol, plan in plans.items() if not plan["left_out"]]


def checkpoint_of(wildcards):
    neural = wildcards.method in PLAN.recipes
    return RESULTS / "checkpoints" / PLAN.checkpoint(wildcards.method) if neural else []


def tokens_of(wildcards):
    return FORECAST / "tokens" / PLAN.checkpoint(wildcards.method)


def prepared_inputs(wildcards):
    return FORECAST / PLAN.method_inputs(wildcards.method)


def trials_of(wildcards):
    return [FORECAST / "trials" / wildcards.method / f"{name}.parquet" for name in PLAN.trials(wildcards.method)]


def runs_of(wildcards):
    return [FORECAST / "runs" / f"{run}.parquet" for run in PLAN.runs(months_of(wildcards.corpus))]


def vectors_of(task, ranker):
    kind = PLAN.ranker_vectors(ranker)
    return ECCP / task / f"{kind}.npz" if kind else []


def start_vectors(wildcards):
    pretrained = PLAN.facets.section_classifier.pretrained or PLAN.facets.context_classifier.pretrained
    return rules.train_word_vectors.output.vectors if pretrained else []


def tuning_of(wildcards):
    tuned = len(PLAN.ranker_points(wildcards.ranker)) > 1
    return ECCP / DEV_TASK[wildcards.protocol] / "grid" / f"{wildcards.ranker}.json" if tuned else []


def rankings_of(wildcards):
    protocols = protocols_of(wildcards.corpus)
    return [ECCP / p / "rankings" / f"{ranker}.parquet" for p in protocols for ranker in PLAN.facets.rankers]


def forecast_plans():
    return each_corpus(FORECAST / "plan.json") if PLAN.forecast.methods else []


def eccp_plans():
    return each_corpus(ECCP / "plan.json") if PLAN.facets.rankers else []


def predictions():
    supported = [corpus for corpus in CORPORA if PLAN.forecast.methods and months_of(corpus)]
    return forecast_plans() + each_corpus(FORECAST / "predictions.parquet", supported)


def rankings():
    supported = [corpus for corpus in CORPORA if PLAN.facets.rankers and protocols_of(corpus)]
    return eccp_plans() + each_corpus(ECCP / "rankings.parquet", supported)
