"""Run the citelens workflow, from a source of papers to a report and an index that answers questions.

The stages are targets of these names. docs/architecture.md says more.

crawl    downloads or generates the papers
parse    turns them into the corpus's Parquet tables
subsets  splits the corpus by month, for backtesting citation forecasts
train    runs the forecasters on those splits
eccp     draws the queries of enumerated co-citation prediction: which papers does a sentence cite together?
embed    runs the rankers on those queries
index    builds what the query commands read
report   writes both studies' tables and one page
"""

import sys

from snakemake.utils import min_version

from citelens.config.repeated_keys import refuse_repeated_keys
from citelens.config.root import CORPUS_NAME, validate
from citelens.errors import CitelensError
from citelens.workflow.bundle import WORKFLOW
from citelens.workflow.lock import ResultsLock
from citelens.workflow.plan import Plan
from citelens.workflow.preflight import claim_results
from citelens.workflow.stages import plain_force_advice

min_version("9.27")

# The demo's config is loaded only if no corpus is named, since its small settings would spoil a real run.
if "corpora" not in config:

    configfile: str(WORKFLOW / "config/config.yaml")


try:
    if workflow.is_main_process:
        refuse_repeated_keys(workflow.configfiles, workflow.config_settings.config_args or [])
    PLAN = Plan(validate(config))
except CitelensError as error:
    sys.exit(f"Error: {error}")

# The included files use PLAN, which is the validated config with its methods resolved, and these two names.
RESULTS = PLAN.config.results
CORPORA = PLAN.config.corpora

# Taking the lock deletes what killed jobs left half written, which must happen before the jobs are planned.
LOCK = ResultsLock(RESULTS)
if workflow.is_main_process and not workflow.output_settings.dryrun:
    LOCK.acquire_if_free()


wildcard_constraints:
    corpus=CORPUS_NAME,
    checkpoint=r"[^/]+",
    method=r"\w+",
    ranker=r"\w+",
    task=r"\w+",
    protocol="sampled|later",


include: "rules/inputs.smk"
include: "rules/resources.smk"
include: "rules/crawl.smk"
include: "rules/corpus.smk"
include: "rules/forecast.smk"
include: "rules/facets.smk"
include: "rules/current.smk"
include: "rules/report.smk"
include: "rules/stages.smk"


rule all:
    """Make the report and the index, and so run every stage."""
    default_target: True
    input:
        rules.report.input,
        rules.index.input,


onstart:
    # A stage's target has no work to force, so `--force` on it gets advice instead of doing nothing.
    if workflow.dag_settings.forcetargets and not PLAN.config.recompute:
        if advice := plain_force_advice(workflow.dag_settings.targets):
            sys.exit(f"Error: {advice}")
    LOCK.acquire()
    claim_results(workflow, PLAN)
    for corpus in CORPORA:
        migrate(RESULTS / corpus)  # An index of the first release gets a copy of the tables that it needs.


onsuccess:
    print_crawl_reports()


onerror:
    print_crawl_reports()
