"""Paths, and the input functions that choose among them."""

import json
import sys
from pathlib import Path

from snakemake.exceptions import IncompleteCheckpointException

from citelens.config.corpora import REPOSITORIES
from citelens.config.facets import DEV_TASK
from citelens.config.forecast import NEURAL_METHODS, VARIANTS
from citelens.config.root import UNREPORTED
from citelens.query.snapshots import RECEIPT, migrate
from citelens.sources.crawl_report import CrawlReport
from citelens.workflow.bundle import HEADINGS

TEXTS = RESULTS / "texts"
CRAWL = RESULTS / "{corpus}" / "crawl"
STAGED = RESULTS / "{corpus}" / "staged"
CORPUS = RESULTS / "{corpus}" / "corpus"
FORECAST = RESULTS / "{corpus}" / "forecast"
ECCP = RESULTS / "{corpus}" / "eccp"
INDEX = RESULTS / "{corpus}" / "index"
CURRENT = RESULTS / "{corpus}" / "current"
TABLES = {
    name: CORPUS / f"{name}.parquet" for name in ("papers", "sections", "references", "mentions", "citations")
}


def log_of(job):
    return RESULTS / "logs" / f"{job}.log"


def benchmark_of(job):
    return RESULTS / "benchmarks" / f"{job}.tsv"


def each_corpus(path, corpora=CORPORA):
    return [str(path).format(corpus=corpus) for corpus in corpora]


def made_papers(wildcards):
    source = CORPORA[wildcards.corpus]
    return [] if source.folder else RESULTS / wildcards.corpus / ("generated" if source.synthetic else "crawl/papers")


def papers_folder(wildcards):
    return str(CORPORA[wildcards.corpus].folder or made_papers(wildcards))


def wikipedia_text():
    return TEXTS / "wikipedia.txt" if PLAN.facets.wikipedia_words else []


def tallies():
    found = each_corpus(CRAWL / "papers.json", [name for name in CORPORA if CORPORA[name].repository])
    found += each_corpus(CRAWL / "citations.json", [name for name in CORPORA if CORPORA[name].service])
    texts = [*PLAN.downloaded_labels(), *["wikipedia"] * bool(PLAN.facets.wikipedia_words)]
    return found + [str(TEXTS / f"{name}.json") for name in texts if PLAN.config.corpora_of("eccp")]


def crawled():
    synthetic = [name for name in CORPORA if CORPORA[name].synthetic]
    return tallies() + each_corpus(rules.generate_demo.output.papers, synthetic)


def show_tallies():
    for path in filter(Path.exists, map(Path, tallies())):
        print(f"[{path.relative_to(RESULTS).parts[0]}] {CrawlReport.read(path)}", file=sys.stderr)


def read_plan(checkpoint, corpus, expected):
    """Before the checkpoint has run, a dry run goes by what is expected, and so lists the later jobs too."""
    try:
        return json.loads(Path(checkpoint.get(corpus=corpus).output.plan).read_text())
    except IncompleteCheckpointException:
        if workflow.dryrun and CORPORA[corpus].repository:
            return expected
        raise


def months_of(corpus):
    expected = {"subsets": [{"month": month} for month in PLAN.expected_months(corpus)]}
    return [subset["month"] for subset in read_plan(checkpoints.make_subsets, corpus, expected)["subsets"]]


def protocols_of(corpus):
    plans = read_plan(checkpoints.draw_queries, corpus, dict.fromkeys(PLAN.facets.protocols, {"left_out": None}))
    return [protocol for protocol, plan in plans.items() if not plan["left_out"]]


def checkpoint_of(wildcards):
    neural = wildcards.method in PLAN.recipes
    return RESULTS / "checkpoints" / PLAN.checkpoint(wildcards.method) if neural else []


def tokens_of(wildcards):
    return FORECAST / "tokens" / PLAN.checkpoint(wildcards.method)


def prepared_inputs(wildcards):
    return FORECAST / PLAN.method_inputs(wildcards.method)


def trials_of(wildcards):
    names = [] if PLAN.only_points[wildcards.method] else PLAN.points[wildcards.method]
    return [FORECAST / "trials" / wildcards.method / f"{name}.parquet" for name in names]


def grid_of(wildcards):
    return [] if PLAN.only_points[wildcards.method] else FORECAST / "grid" / f"{wildcards.method}.json"


def runs_of(corpus, methods):
    return [FORECAST / "runs" / f"{run}.parquet" for run in PLAN.runs(methods, methods and months_of(corpus))]


def encoder_runs(wildcards):
    encoder = PLAN.forecast.encoder_of(wildcards.method)
    return runs_of(wildcards.corpus, [encoder]) if encoder else []


def current_encoder(corpus):
    """None or one. Its weight is learned from its backtest, and the oracle's would not hold."""
    encoder, oracle = PLAN.forecast.encoder_of(PLAN.forecast.current), PLAN.forecast.imputation == "use_full"
    return [encoder] if encoder and not oracle and months_of(corpus) else []


def vectors_of(task, ranker):
    kind = PLAN.ranker_vectors(ranker)
    return ECCP / task / kind if kind else []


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
    return each_corpus(FORECAST / "plan.json", PLAN.config.corpora_of("forecast"))


def eccp_plans():
    return each_corpus(ECCP / "plan.json", PLAN.config.corpora_of("eccp"))


def predictions():
    supported = [corpus for corpus in PLAN.config.corpora_of("forecast") if months_of(corpus)]
    return forecast_plans() + each_corpus(FORECAST / "predictions.parquet", supported)


def current():
    return each_corpus(INDEX / "forecast") + each_corpus(INDEX / "search") + each_corpus(CURRENT / RECEIPT)


def rankings():
    supported = [corpus for corpus in PLAN.config.corpora_of("eccp") if protocols_of(corpus)]
    return eccp_plans() + each_corpus(ECCP / "rankings.parquet", supported)
