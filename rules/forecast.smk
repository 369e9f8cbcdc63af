"""Needs the corpus tables. Makes the monthly subsets, and every method's predictions for them.

The encoders' jobs are the longest, so they have priority, and short jobs fill the gaps at the end.
"""


checkpoint make_subsets:
    input:
        papers=TABLES["papers"],
        citations=TABLES["citations"],
    output:
        subsets=FORECAST / "subsets.parquet",
        plan=FORECAST / "plan.json",
    params:
        settings=lambda wildcards: PLAN.subset_settings(wildcards.corpus),
        code=PLAN.code("make_subsets"),
    log:
        log_of("{corpus}/make_subsets"),
    benchmark:
        benchmark_of("{corpus}/make_subsets")
    priority: 2
    threads: 1
    resources:
        **job_resources(text_mb, memory=(800, 1), minutes=(10, 0.01)),
    conda:
        ENVIRONMENT
    script:
        "../workflow/scripts/make_subsets.py"


rule fetch_checkpoint:
    output:
        checkpoint=directory(RESULTS / "checkpoints" / "{checkpoint}"),
    params:
        name=lambda wildcards: PLAN.checkpoints[wildcards.checkpoint],
    localrule: True
    log:
        log_of("checkpoints/{checkpoint}"),
    benchmark:
        benchmark_of("checkpoints/{checkpoint}")
    priority: 2
    threads: 1
    resources:
        mem_mb=2000,
    conda:
        ENVIRONMENT
    script:
        "../workflow/scripts/fetch_checkpoint.py"


rule tokenize:
    input:
        papers=TABLES["papers"],
        sections=TABLES["sections"],
        checkpoint=rules.fetch_checkpoint.output.checkpoint,
    output:
        tokens=directory(FORECAST / "tokens" / "{checkpoint}"),
    params:
        code=PLAN.code("tokenize_papers"),
    log:
        log_of("{corpus}/tokenize/{checkpoint}"),
    benchmark:
        benchmark_of("{corpus}/tokenize/{checkpoint}")
    priority: 1
    threads: job_threads
    resources:
        **job_resources(text_mb, memory=(1500, 1), minutes=(10, 0.05)),
    conda:
        ENVIRONMENT
    script:
        "../workflow/scripts/tokenize_papers.py"


rule hash_papers:
    input:
        papers=TABLES["papers"],
        sections=TABLES["sections"],
    output:
        terms=directory(FORECAST / "terms"),
    params:
        code=PLAN.code("hash_papers"),
    log:
        log_of("{corpus}/hash_papers"),
    benchmark:
        benchmark_of("{corpus}/hash_papers")
    threads: 1
    resources:
        **job_resources(text_mb, memory=(800, 1), minutes=(10, 0.02)),
    conda:
        ENVIRONMENT
    script:
        "../workflow/scripts/hash_papers.py"


rule freeze_features:
    input:
        subsets=FORECAST / "subsets.parquet",
        tokens=tokens_of,
        checkpoint=checkpoint_of,
    output:
        features=directory(FORECAST / "frozen" / "{method}"),
    params:
        reading=lambda wildcards: PLAN.reading(wildcards.method),
        hardware=lambda wildcards: PLAN.hardware(wildcards.method),
        code=lambda wildcards: PLAN.code("freeze_features", wildcards.method),
    log:
        log_of("{corpus}/freeze_features/{method}"),
    benchmark:
        benchmark_of("{corpus}/freeze_features/{method}")
    priority: 1
    threads: job_threads
    resources:
        **job_resources(text_mb, memory=(1500, 4), minutes=(60, 1), model=checkpoint_mb),
        gpu=gpus_of,
    conda:
        ENVIRONMENT
    script:
        "../workflow/scripts/freeze_features.py"


rule try_point:
    input:
        subsets=FORECAST / "subsets.parquet",
        prepared=prepared_inputs,
        checkpoint=checkpoint_of,
    output:
        run=FORECAST / "trials" / "{method}" / "{point}.parquet",
    params:
        settings=lambda wildcards: PLAN.method_settings(wildcards.method),
        hardware=lambda wildcards: PLAN.hardware(wildcards.method),
        point=lambda wildcards: PLAN.points[wildcards.method][wildcards.point],
        seed=PLAN.forecast.seeds[0],
        months="all",
        most=1,  # the development month
        extendable=False,
        code=lambda wildcards: PLAN.code("backtest", wildcards.method),
    log:
        log_of("{corpus}/try_point/{method}/{point}"),
    benchmark:
        benchmark_of("{corpus}/try_point/{method}/{point}")
    priority: 1
    threads: job_threads
    resources:
        **job_resources(text_mb, memory=(1500, 4), minutes=(60, 1), model=checkpoint_mb),
        gpu=gpus_of,
    conda:
        ENVIRONMENT
    script:
        "../workflow/scripts/backtest.py"


rule choose_point:
    input:
        papers=TABLES["papers"],
        citations=TABLES["citations"],
        trials=trials_of,
    output:
        grid=FORECAST / "grid" / "{method}.json",
    params:
        points=lambda wildcards: list(PLAN.points[wildcards.method].values()),
        code=PLAN.code("choose_point"),
    log:
        log_of("{corpus}/choose_point/{method}"),
    benchmark:
        benchmark_of("{corpus}/choose_point/{method}")
    threads: 1
    resources:
        **job_resources(text_mb, memory=(800, 0.5), minutes=(10, 0)),
    conda:
        ENVIRONMENT
    script:
        "../workflow/scripts/choose_point.py"


rule backtest:
    input:
        subsets=FORECAST / "subsets.parquet",
        prepared=prepared_inputs,
        checkpoint=checkpoint_of,
        grid=grid_of,
    output:
        run=FORECAST / "runs" / "{method}" / "{seed}" / "{months}.parquet",
    wildcard_constraints:
        method="|".join(["tfidf", *NEURAL_METHODS]),
    params:
        settings=lambda wildcards: PLAN.method_settings(wildcards.method),
        hardware=lambda wildcards: PLAN.hardware(wildcards.method),
        point=lambda wildcards: PLAN.only_points[wildcards.method],
        seed=lambda wildcards: int(wildcards.seed),
        months=lambda wildcards: wildcards.months,
        most=None,
        extendable=lambda wildcards: PLAN.extendable(wildcards.corpus, wildcards.method),
        code=lambda wildcards: PLAN.code("backtest", wildcards.method),
    log:
        log_of("{corpus}/backtest/{method}/{seed}/{months}"),
    benchmark:
        benchmark_of("{corpus}/backtest/{method}/{seed}/{months}")
    priority: 1
    threads: job_threads
    resources:
        **job_resources(text_mb, memory=(1500, 4), minutes=(60, 1), model=checkpoint_mb),
        gpu=gpus_of,
    conda:
        ENVIRONMENT
    script:
        "../workflow/scripts/backtest.py"


rule fuse:
    input:
        **TABLES,
        subsets=FORECAST / "subsets.parquet",
        terms=rules.hash_papers.output.terms,
        encoder=encoder_runs,
    output:
        run=FORECAST / "runs" / "{method}" / "{seed}" / "all.parquet",
    wildcard_constraints:
        method="|".join(VARIANTS),
    params:
        settings=PLAN.fused_settings(),
        code=lambda wildcards: PLAN.code("fuse", wildcards.method),
    log:
        log_of("{corpus}/fuse/{method}/{seed}"),
    benchmark:
        benchmark_of("{corpus}/fuse/{method}/{seed}")
    threads: 1
    resources:
        **job_resources(text_mb, memory=(1500, 5), minutes=(15, 0.1)),
    conda:
        ENVIRONMENT
    script:
        "../workflow/scripts/fuse.py"


rule collect_predictions:
    input:
        papers=TABLES["papers"],
        citations=TABLES["citations"],
        runs=lambda wildcards: runs_of(wildcards.corpus, PLAN.forecast.methods),
    output:
        predictions=FORECAST / "predictions.parquet",
    params:
        imputation=PLAN.forecast.imputation,
        code=PLAN.code("collect_predictions"),
    log:
        log_of("{corpus}/collect_predictions"),
    benchmark:
        benchmark_of("{corpus}/collect_predictions")
    threads: 1
    resources:
        **job_resources(text_mb, memory=(800, 1), minutes=(10, 0)),
    conda:
        ENVIRONMENT
    script:
        "../workflow/scripts/collect_predictions.py"
