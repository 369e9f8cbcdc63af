"""citelens: crawl, parse, subsets, train, eccp, embed, index, report. See docs/architecture.md."""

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

# The demo's small settings must not seep into a config that names its own corpora.
if "corpora" not in config:

    configfile: str(WORKFLOW / "config/config.yaml")


try:
    if workflow.is_main_process:
        refuse_repeated_keys(workflow.configfiles, workflow.config_settings.config_args or [])
    PLAN = Plan(validate(config))
except CitelensError as error:
    sys.exit(f"Error: {error}")

RESULTS = PLAN.config.results
CORPORA = PLAN.config.corpora
LOCK = ResultsLock(RESULTS)
if workflow.is_main_process and not workflow.output_settings.dryrun:
    LOCK.enter_if_free()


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
    default_target: True
    input:
        rules.report.input,
        rules.index.input,


onstart:
    if workflow.dag_settings.forcetargets and not PLAN.config.recompute:
        if advice := plain_force_advice(workflow.dag_settings.targets):
            sys.exit(f"Error: {advice}")
    LOCK.enter()
    claim_results(workflow, PLAN)
    for corpus in CORPORA:
        migrate(RESULTS / corpus)


onsuccess:
    show_tallies()


onerror:
    show_tallies()
