"""Run the study of citation forecasts: split the corpus by month, and collect each method's predictions.

A subset tests on one month's papers and trains on earlier ones, with only the citations known by then. The
first subset is the development month, on which a {point} of each {method}'s hyperparameter grid is chosen. A
{checkpoint} is a pretrained encoder. The encoders' jobs are the longest, so they have priority, and short
jobs fill the gaps at the end.

`PLAN` holds the validated config. Snakemake reruns a job when its params change, so they list the settings
and the code version that its result depends on. Paths and input functions are defined in inputs.smk.
"""


checkpoint make_subsets:
    """Write each subset's training papers, their labels and its test papers.

    This is a Snakemake checkpoint, since the later jobs depend on which months there are.
    """
    input:
        papers=TABLES["papers"],
        citations=TABLES["citations"],
    output:
        subsets=FORECAST / "subsets.parquet",
        plan=FORECAST / "plan.json",
    params:
        settings=lambda wildcards: PLAN.subset_settings(wildcards.corpus),
        version=VERSIONS["make_subsets"],
    log:
        log_path("{corpus}/make_subsets"),
    benchmark:
        benchmark_path("{corpus}/make_subsets")
    priority: 2
    threads: 1
    resources:
        **job_resources(text_mb, memory=(800, 1), minutes=(10, 0.01)),
    conda:
        ENVIRONMENT
    script:
        "../workflow/scripts/make_subsets.py"


rule fetch_checkpoint:
    """Copy a pretrained encoder into the results, so that no later job needs the network."""
    output:
        checkpoint=directory(RESULTS / "checkpoints" / "{checkpoint}"),
    params:
        name=lambda wildcards: PLAN.checkpoints[wildcards.checkpoint],
    localrule: True
    log:
        log_path("checkpoints/{checkpoint}"),
    benchmark:
        benchmark_path("checkpoints/{checkpoint}")
    priority: 2
    threads: 1
    resources:
        mem_mb=2000,
    conda:
        ENVIRONMENT
    script:
        "../workflow/scripts/fetch_checkpoint.py"


rule tokenize:
    """Tokenise every paper once for a pretrained encoder."""
    input:
        papers=TABLES["papers"],
        sections=TABLES["sections"],
        checkpoint=rules.fetch_checkpoint.output.checkpoint,
    output:
        tokens=directory(FORECAST / "tokens" / "{checkpoint}"),
    params:
        version=VERSIONS["tokenize"],
    log:
        log_path("{corpus}/tokenize/{checkpoint}"),
    benchmark:
        benchmark_path("{corpus}/tokenize/{checkpoint}")
    priority: 1
    threads: job_threads
    resources:
        **job_resources(text_mb, memory=(1500, 1), minutes=(10, 0.05)),
    conda:
        ENVIRONMENT
    script:
        "../workflow/scripts/tokenize_papers.py"


rule hash_papers:
    """Hash every paper's words once, for the forecasters that use TF-IDF."""
    input:
        papers=TABLES["papers"],
        sections=TABLES["sections"],
    output:
        terms=directory(FORECAST / "terms"),
    params:
        version=VERSIONS["hash_papers"],
    log:
        log_path("{corpus}/hash_papers"),
    benchmark:
        benchmark_path("{corpus}/hash_papers")
    threads: 1
    resources:
        **job_resources(text_mb, memory=(800, 1), minutes=(10, 0.02)),
    conda:
        ENVIRONMENT
    script:
        "../workflow/scripts/hash_papers.py"


rule freeze_features:
    """Encode each paper's chunks once with a frozen encoder, for all months, seeds and grid points."""
    input:
        subsets=FORECAST / "subsets.parquet",
        tokens=tokens_of,
        checkpoint=checkpoint_of,
    output:
        features=directory(FORECAST / "frozen" / "{method}"),
    params:
        settings=lambda wildcards: PLAN.frozen_params(wildcards.method),
        version=VERSIONS["freeze_features"],
    log:
        log_path("{corpus}/freeze_features/{method}"),
    benchmark:
        benchmark_path("{corpus}/freeze_features/{method}")
    priority: 1
    threads: job_threads
    resources:
        **job_resources(text_mb, memory=(1500, 4), minutes=(60, 1), model=checkpoint_mb),
        **gpu_resources(gpus_of),
    conda:
        ENVIRONMENT
    script:
        "../workflow/scripts/freeze_features.py"


rule try_point:
    """Run one point of a forecaster's grid on the development month."""
    input:
        **FORECASTER_INPUTS,
    output:
        run=FORECAST / "trials" / "{method}" / "{point}.parquet",
    params:
        method=lambda wildcards: PLAN.forecaster_params(wildcards.method),
        point=lambda wildcards: PLAN.forecasters[wildcards.method].points[wildcards.point],
        seed=PLAN.forecast.seeds[0],
    log:
        log_path("{corpus}/try_point/{method}/{point}"),
    benchmark:
        benchmark_path("{corpus}/try_point/{method}/{point}")
    priority: 1
    threads: job_threads
    resources:
        **job_resources(text_mb, memory=(1500, 4), minutes=(60, 1), model=checkpoint_mb),
        **gpu_resources(gpus_of),
    conda:
        ENVIRONMENT
    script:
        "../workflow/scripts/try_point.py"


rule choose_point:
    """Record which point of a forecaster's grid did best on the development month."""
    input:
        papers=TABLES["papers"],
        citations=TABLES["citations"],
        trials=lambda wildcards: trials_of(wildcards.method),
    output:
        grid=FORECAST / "grid" / "{method}.json",
    params:
        points=lambda wildcards: list(PLAN.forecasters[wildcards.method].points.values()),
        version=VERSIONS["choose_point"],
    log:
        log_path("{corpus}/choose_point/{method}"),
    benchmark:
        benchmark_path("{corpus}/choose_point/{method}")
    threads: 1
    resources:
        **job_resources(text_mb, memory=(800, 0.5), minutes=(10, 0)),
    conda:
        ENVIRONMENT
    script:
        "../workflow/scripts/choose_point.py"


rule backtest:
    """Run a forecaster with one seed over one month or all months."""
    input:
        **FORECASTER_INPUTS,
        grid=forecaster_grid_of,
    output:
        run=FORECAST / "runs" / "{method}" / "{seed}" / "{months}.parquet",
    wildcard_constraints:
        method=PLAN.forecasters_of_rule("backtest"),
    params:
        method=lambda wildcards: PLAN.forecaster_params(wildcards.method),
        point=lambda wildcards: PLAN.forecasters[wildcards.method].only_point,
        labels=PLAN.label_settings(),
        seed=lambda wildcards: int(wildcards.seed),
        keep_state=lambda wildcards: PLAN.keeps_state(wildcards.corpus, wildcards.method),
    log:
        log_path("{corpus}/backtest/{method}/{seed}/{months}"),
    benchmark:
        benchmark_path("{corpus}/backtest/{method}/{seed}/{months}")
    priority: 1
    threads: job_threads
    resources:
        **job_resources(text_mb, memory=(1500, 4), minutes=(60, 1), model=checkpoint_mb),
        **gpu_resources(gpus_of),
    conda:
        ENVIRONMENT
    script:
        "../workflow/scripts/backtest.py"


# `fuse` is `backtest` for the forecasters whose jobs are short and need one core and no GPU.
use rule backtest as fuse with:
    wildcard_constraints:
        method=PLAN.forecasters_of_rule("fuse"),
    log:
        log_path("{corpus}/fuse/{method}/{seed}/{months}"),
    benchmark:
        benchmark_path("{corpus}/fuse/{method}/{seed}/{months}")
    priority: 0
    threads: 1
    resources:
        **job_resources(text_mb, memory=(1500, 5), minutes=(15, 0.1)),
        gpu=0,


rule check_forecaster:
    """Check that a plug-in's forecasts stay the same when the future is taken out of the corpus."""
    input:
        **FORECASTER_INPUTS,
        grid=forecaster_grid_of,
    output:
        verdict=FORECAST / "leak_checks" / "{method}.json",
    params:
        method=lambda wildcards: PLAN.forecaster_params(wildcards.method),
        point=lambda wildcards: PLAN.forecasters[wildcards.method].only_point,
        seed=PLAN.forecast.seeds[0],
    log:
        log_path("{corpus}/check_forecaster/{method}"),
    benchmark:
        benchmark_path("{corpus}/check_forecaster/{method}")
    priority: 1
    threads: job_threads
    resources:
        **job_resources(text_mb, memory=(1500, 4), minutes=(60, 1), model=checkpoint_mb),
        **gpu_resources(gpus_of),
    conda:
        ENVIRONMENT
    script:
        "../workflow/scripts/check_forecaster.py"


rule collect_predictions:
    """Join all predictions with their true labels in one table, and the training curves in another."""
    input:
        papers=TABLES["papers"],
        citations=TABLES["citations"],
        runs=lambda wildcards: runs_of(wildcards.corpus, PLAN.methods.reported),
        trials=[trial for method in PLAN.methods.reported for trial in trials_of(method)],
        leak_checks=leak_checks(PLAN.forecasters, FORECAST),
    output:
        predictions=FORECAST / "predictions.parquet",
        curves=FORECAST / "curves.parquet",
    params:
        imputation=PLAN.forecast.imputation,
        stage=PLAN.train_digest(PLAN.methods.reported),
        version=VERSIONS["collect_predictions"],
    log:
        log_path("{corpus}/collect_predictions"),
    benchmark:
        benchmark_path("{corpus}/collect_predictions")
    threads: 1
    resources:
        **job_resources(text_mb, memory=(800, 1), minutes=(10, 0)),
    conda:
        ENVIRONMENT
    script:
        "../workflow/scripts/collect_predictions.py"
