"""Paths, and the input functions that choose among them."""

import json
import sys
from pathlib import Path

from snakemake.exceptions import IncompleteCheckpointException

from citelens.config.corpora import REPOSITORIES
from citelens.config.facets import DEV_TASK
from citelens.config.root import UNREPORTED
from citelens.io.versions import VERSIONS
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
    """Return all that the crawl stage makes."""
    return list(dict.fromkeys(crawled_papers() + tallies()))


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
    """Return the folder of the forecaster's pretrained encoder, if it has one."""
    folder = PLAN.checkpoint(wildcards.method)
    return RESULTS / "checkpoints" / folder if folder else []


def tokens_of(wildcards):
    """Return the folder of the papers' tokens for the forecaster's encoder."""
    return FORECAST / "tokens" / PLAN.checkpoint(wildcards.method)


def prepared_inputs(wildcards):
    """Return the folder of terms, tokens or frozen features that the forecaster's entry asks for."""
    folder = PLAN.prepared_inputs(wildcards.method)
    return FORECAST / folder if folder else []


def trials_of(forecaster):
    """Return the development month's predictions for each point of the grid, if there is a choice."""
    method = PLAN.forecasters[forecaster]
    return [FORECAST / "trials" / forecaster / f"{point}.parquet" for point in method.points if method.is_tuned]


def grid_of(wildcards):
    """Return the file that names the chosen point of the forecaster's grid, if there is a choice."""
    return FORECAST / "grid" / f"{wildcards.method}.json" if PLAN.forecasters[wildcards.method].is_tuned else []


def runs_of(corpus, forecasters):
    """Return the predictions of each of these forecasters' jobs."""
    months = months_of(corpus) if forecasters else []
    return [FORECAST / "runs" / f"{run}.parquet" for run in PLAN.runs(forecasters, months)]


def base_runs(wildcards):
    """Return the predictions of the method that the forecaster builds on, if there is one."""
    base = PLAN.methods.base_of(wildcards.method)
    return runs_of(wildcards.corpus, [base] if base else [])


# What every job of a forecaster reads.
FORECASTER_INPUTS = TABLES | {
    "subsets": FORECAST / "subsets.parquet",
    "prepared": prepared_inputs,
    "checkpoint": checkpoint_of,
    "base_runs": base_runs,
}


def leak_checks(methods, folder):
    """Return the verdicts of the leak check for those methods that ask for it."""
    return [folder / "leak_checks" / f"{name}.json" for name, method in methods.items() if method.entry.check_leaks]


def ranker_leak_checks(wildcards):
    """Return the verdicts of the leak check for the rankers, under each protocol that the corpus supports."""
    return [file for protocol in protocols_of(wildcards.corpus) for file in leak_checks(PLAN.rankers, ECCP / protocol)]


def current_encoder(corpus):
    """Return a list of the current model's encoder, or an empty one.

    The encoder's weight is learned from its backtest, so it is not used when that backtest has oracle labels.
    """
    encoder = PLAN.methods.base_of(PLAN.forecast.current)
    return [encoder] if encoder and PLAN.forecast.imputation != "use_full" and months_of(corpus) else []


def saved_encoders(corpus):
    """Return the names of the neural forecasters that are saved in the index."""
    requested = PLAN.methods.saved_encoders if PLAN.methods.saved_encoders and months_of(corpus) else []
    return list(dict.fromkeys([*current_encoder(corpus), *requested]))


def vectors_of(task, ranker):
    """Return the vectors that the ranker's entry asks for."""
    vectors = PLAN.rankers[ranker].entry.vectors
    return ECCP / task / vectors if vectors else []


def start_vectors(wildcards):
    pretrained = PLAN.facets.section_classifier.pretrained or PLAN.facets.context_classifier.pretrained
    return rules.train_word_vectors.output.vectors if pretrained else []


def tuning_of(wildcards):
    tuned = PLAN.rankers[wildcards.ranker].is_tuned
    return ECCP / DEV_TASK[wildcards.protocol] / "grid" / f"{wildcards.ranker}.json" if tuned else []


def rankings_of(wildcards):
    protocols = protocols_of(wildcards.corpus)
    return [ECCP / p / "rankings" / f"{ranker}.parquet" for p in protocols for ranker in PLAN.rankers]


def forecast_plans():
    return each_corpus(FORECAST / "plan.json", PLAN.config.corpora_of("forecast"))


def eccp_plans():
    return each_corpus(ECCP / "plan.json", PLAN.config.corpora_of("eccp"))


def predictions():
    supported = [corpus for corpus in PLAN.config.corpora_of("forecast") if months_of(corpus)]
    return forecast_plans() + each_corpus(FORECAST / "predictions.parquet", supported)


def published_indexes():
    """Return the file that each corpus's last publication of its index wrote."""
    return each_corpus(CURRENT / RECEIPT)


def parsed():
    """Return the papers that are crawled or generated, and the summary of each corpus's tables."""
    return crawled_papers() + each_corpus(CORPUS / "summary.json")


def crawled_papers():
    """Return the report of each crawl of papers, and each folder of generated ones."""
    reports = each_corpus(CRAWL / "papers.json", [name for name in CORPORA if CORPORA[name].repository])
    return reports + each_corpus(rules.generate_demo.output.papers, [name for name in CORPORA if CORPORA[name].synthetic])


def rankings():
    supported = [corpus for corpus in PLAN.config.corpora_of("eccp") if protocols_of(corpus)]
    return eccp_plans() + each_corpus(ECCP / "rankings.parquet", supported)
