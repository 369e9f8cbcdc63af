"""Define the paths of the results, and the input functions by which the rules choose among them.

The Snakefile defines `PLAN` (the validated config with its methods resolved), `RESULTS` and `CORPORA`. To
Snakemake, an empty list means no input.

There are two studies. `forecast` backtests forecasters of citations on monthly subsets. `eccp` (enumerated
co-citation prediction) tests rankers of similar papers under two protocols, or ways of drawing queries. Which
months and protocols a corpus supports is known only once a Snakemake checkpoint has written that study's
plan.json. A method's grid holds the combinations of hyperparameters, or points, that are tried on development
data.
"""

import json
import sys
from pathlib import Path

from snakemake.exceptions import IncompleteCheckpointException

from citelens.config.corpora import REPOSITORIES
from citelens.config.facets import DEV_TASK
from citelens.config.root import UNREPORTED
from citelens.io.versions import VERSIONS
from citelens.query.snapshots import PUBLISHED_MARKER, migrate
from citelens.sources.crawl_report import CrawlReport
from citelens.workflow.bundle import HEADINGS

TEXTS = RESULTS / "texts"  # Wikipedia and the label sets are downloaded here, for all corpora.
CRAWL = RESULTS / "{corpus}" / "crawl"
STAGED = RESULTS / "{corpus}" / "staged"  # These are the parsed papers before their references are linked.
CORPUS = RESULTS / "{corpus}" / "corpus"
FORECAST = RESULTS / "{corpus}" / "forecast"
ECCP = RESULTS / "{corpus}" / "eccp"
INDEX = RESULTS / "{corpus}" / "index"  # The models and the index that answer questions are built here.
CURRENT = RESULTS / "{corpus}" / "current"  # They are published here once all are complete.
FOLLOWED = [name for name in CORPORA if CORPORA[name].follow]  # These corpora are followed fields.
TABLES = {
    name: CORPUS / f"{name}.parquet" for name in ("papers", "sections", "references", "mentions", "citations")
}


def log_path(job):
    """Return the path of a job's log."""
    return RESULTS / "logs" / f"{job}.log"


def benchmark_path(job):
    """Return the path of the file in which Snakemake records a job's time and memory."""
    return RESULTS / "benchmarks" / f"{job}.tsv"


def for_each_corpus(path, corpora=CORPORA):
    """Return the path with each corpus's name in place of its {corpus} wildcard."""
    return [str(path).format(corpus=corpus) for corpus in corpora]


def papers_made_by_workflow(wildcards):
    """Return the folder of the corpus's crawled or generated papers, or nothing for a user's files."""
    source = CORPORA[wildcards.corpus]
    if source.paths:
        return []
    if source.follow:
        return RESULTS / wildcards.corpus / "crawl/field"
    return RESULTS / wildcards.corpus / ("generated" if source.synthetic else "crawl/papers")


def paper_sources(wildcards):
    """Return the folders and files that the corpus is parsed from, whoever made them."""
    return [str(path) for path in CORPORA[wildcards.corpus].paths or [papers_made_by_workflow(wildcards)]]


def wikipedia_text():
    """Return the file of Wikipedia text, if the config asks for any."""
    return TEXTS / "wikipedia.txt" if PLAN.facets.wikipedia_words else []


def crawl_reports():
    """Return the JSON report of each download that the config asks for."""
    reports = paper_crawl_reports()
    reports += for_each_corpus(CRAWL / "citations.json", [name for name in CORPORA if CORPORA[name].service])
    if PLAN.config.corpora_of("eccp"):
        reports += [str(TEXTS / f"{name}.json") for name in PLAN.downloaded_labels()]
        if PLAN.facets.wikipedia_words:
            reports.append(str(TEXTS / "wikipedia.json"))
    return reports


def paper_crawl_reports():
    """Return the crawl report of each corpus whose papers are downloaded."""
    return for_each_corpus(CRAWL / "papers.json", [name for name in CORPORA if CORPORA[name].repository])


def crawl_outputs():
    """Return all that the crawl stage makes."""
    return list(dict.fromkeys(crawled_papers() + crawl_reports()))


def print_crawl_reports():
    """Print a summary of each finished download."""
    for path in filter(Path.exists, map(Path, crawl_reports())):
        print(f"[{path.relative_to(RESULTS).parts[0]}] {CrawlReport.read(path)}", file=sys.stderr)


def read_plan(checkpoint, corpus, expected):
    """Return the plan.json that a checkpoint wrote for the corpus.

    Until it has run, Snakemake puts off the jobs that depend on it. A dry run of a crawl uses the `expected`
    plan instead, and so lists those jobs too.
    """
    try:
        return json.loads(Path(checkpoint.get(corpus=corpus).output.plan).read_text())
    except IncompleteCheckpointException:
        if workflow.dryrun and CORPORA[corpus].repository:
            return expected
        raise


def months_of(corpus):
    """Return the months of the corpus's subsets as YYYY-MM, or none if it is too small for forecasts."""
    expected = {"subsets": [{"month": month} for month in PLAN.expected_months(corpus)]}
    return [subset["month"] for subset in read_plan(checkpoints.make_subsets, corpus, expected)["subsets"]]


def protocols_of(corpus):
    """Return the protocols for which the corpus has enough queries."""
    expected = dict.fromkeys(PLAN.facets.protocols, {"left_out": None})
    plans = read_plan(checkpoints.draw_queries, corpus, expected)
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
    if not method.is_tuned:
        return []
    return [FORECAST / "trials" / forecaster / f"{point}.parquet" for point in method.points]


def forecaster_grid_of(wildcards):
    """Return the file that names the chosen point of the forecaster's grid, if there is a choice."""
    is_tuned = PLAN.forecasters[wildcards.method].is_tuned
    return FORECAST / "grid" / f"{wildcards.method}.json" if is_tuned else []


def runs_of(corpus, forecasters):
    """Return the predictions of each of these forecasters' jobs."""
    months = months_of(corpus) if forecasters else []
    return [FORECAST / "runs" / f"{run}.parquet" for run in PLAN.runs(forecasters, months)]


def base_runs(wildcards):
    """Return the predictions of the method that the forecaster builds on, if there is one."""
    base = PLAN.methods.base_of(wildcards.method)
    return runs_of(wildcards.corpus, [base] if base else [])


# Every job of a forecaster reads these.
FORECASTER_INPUTS = TABLES | {
    "subsets": FORECAST / "subsets.parquet",
    "prepared": prepared_inputs,
    "checkpoint": checkpoint_of,
    "base_runs": base_runs,
}


def leak_checks(methods, folder):
    """Return the verdicts of the leak check for those methods that ask for it."""
    checked = [name for name, method in methods.items() if method.entry.check_leaks]
    return [folder / "leak_checks" / f"{name}.json" for name in checked]


def ranker_leak_checks(wildcards):
    """Return the verdicts of the leak check for the rankers, under each protocol that the corpus supports."""
    protocols = protocols_of(wildcards.corpus)
    return [file for protocol in protocols for file in leak_checks(PLAN.rankers, ECCP / protocol)]


def current_encoder(corpus):
    """Return a list of the current model's encoder, or an empty one.

    The encoder's weight is learned from its backtest, so it is not used when that backtest has oracle labels.
    """
    encoder = PLAN.methods.base_of(PLAN.forecast.current_method)
    return [encoder] if encoder and PLAN.forecast.imputation != "use_full" and months_of(corpus) else []


def saved_encoders(corpus):
    """Return the names of the neural forecasters that are saved in the index."""
    requested = PLAN.methods.saved_encoders if PLAN.methods.saved_encoders and months_of(corpus) else []
    return list(dict.fromkeys([*current_encoder(corpus), *requested]))


def vectors_of(task, ranker):
    """Return the vectors that the ranker's entry asks for."""
    vectors = PLAN.rankers[ranker].entry.vectors
    return ECCP / task / vectors if vectors else []


def sentence_vectors_of(wildcards):
    """Return the papers' sentence vectors, if the ranker's entry asks for them. All tasks share them."""
    return rules.encode_papers.output.vectors if PLAN.rankers[wildcards.ranker].entry.sentence_vectors else []


def pretrained_word_vectors(wildcards):
    """Return the word vectors, if either facet classifier starts from them."""
    pretrained = PLAN.facets.section_classifier.pretrained or PLAN.facets.context_classifier.pretrained
    return rules.train_word_vectors.output.vectors if pretrained else []


def ranker_grid_of(wildcards):
    """Return the file that names the chosen point of the ranker's grid, if there is a choice."""
    tuned = PLAN.rankers[wildcards.ranker].is_tuned
    return ECCP / DEV_TASK[wildcards.protocol] / "grid" / f"{wildcards.ranker}.json" if tuned else []


def rankings_of(wildcards):
    """Return each ranker's rankings under each protocol that the corpus supports."""
    folders = [ECCP / protocol / "rankings" for protocol in protocols_of(wildcards.corpus)]
    return [folder / f"{ranker}.parquet" for folder in folders for ranker in PLAN.rankers]


def forecast_plans():
    """Return the plan.json of each corpus in the forecasting study."""
    return for_each_corpus(FORECAST / "plan.json", PLAN.config.corpora_of("forecast"))


def eccp_plans():
    """Return the plan.json of each corpus in the co-citation study."""
    return for_each_corpus(ECCP / "plan.json", PLAN.config.corpora_of("eccp"))


def forecast_outputs():
    """Return the forecasting study's plans, and the predictions of each corpus that supports it."""
    supported = [corpus for corpus in PLAN.config.corpora_of("forecast") if months_of(corpus)]
    return forecast_plans() + for_each_corpus(FORECAST / "predictions.parquet", supported)


def published_indexes():
    """Return the file that each corpus's last publication of its index wrote."""
    return for_each_corpus(CURRENT / PUBLISHED_MARKER)


def parse_outputs():
    """Return the papers that are crawled or generated, and the summary of each corpus's tables."""
    return crawled_papers() + for_each_corpus(CORPUS / "summary.json")


def crawled_papers():
    """Return the report of each crawl of papers and each field, and each folder of generated papers."""
    synthetic = [name for name in CORPORA if CORPORA[name].synthetic]
    reports = paper_crawl_reports() + for_each_corpus(CRAWL / "field.json", FOLLOWED)
    return reports + for_each_corpus(rules.generate_demo.output.papers, synthetic)


def eccp_outputs():
    """Return the co-citation study's plans, and the rankings of each corpus that supports it."""
    supported = [corpus for corpus in PLAN.config.corpora_of("eccp") if protocols_of(corpus)]
    return eccp_plans() + for_each_corpus(ECCP / "rankings.parquet", supported)
