"""Needs the corpus tables. Makes what the query commands read: the current model and the search index."""


rule train_encoder:
    input:
        papers=TABLES["papers"],
        citations=TABLES["citations"],
        tokens=tokens_of,
        checkpoint=checkpoint_of,
        grid=grid_of,
    output:
        encoder=directory(INDEX / "encoders" / "{method}"),
    params:
        recipe=lambda wildcards: PLAN.method_settings(wildcards.method),
        hardware=lambda wildcards: PLAN.hardware(wildcards.method),
        settings={key: own for key, own in PLAN.current_settings().items() if key != "fused"},
        until=lambda wildcards: CORPORA[wildcards.corpus].citations_until,
        seed=PLAN.forecast.seeds[0],
        point=lambda wildcards: PLAN.only_points[wildcards.method],
        code=lambda wildcards: PLAN.code("train_encoder", wildcards.method),
    log:
        log_of("{corpus}/train_encoder/{method}"),
    benchmark:
        benchmark_of("{corpus}/train_encoder/{method}")
    priority: 1
    threads: job_threads
    resources:
        **job_resources(text_mb, memory=(1500, 4), minutes=(60, 1), model=checkpoint_mb),
        gpu=gpus_of,
    conda:
        ENVIRONMENT
    script:
        "../workflow/scripts/train_encoder.py"


rule train_current:
    input:
        **TABLES,
        terms=rules.hash_papers.output.terms,
        encoder_runs=lambda wildcards: runs_of(wildcards.corpus, current_encoder(wildcards.corpus)),
        encoder=lambda wildcards: [INDEX / "encoders" / name for name in current_encoder(wildcards.corpus)],
    output:
        model=directory(INDEX / "forecast"),
    params:
        settings=PLAN.current_settings(),
        dates=lambda wildcards: PLAN.dates(wildcards.corpus),
        code=PLAN.code("train_current"),
    log:
        log_of("{corpus}/train_current"),
    benchmark:
        benchmark_of("{corpus}/train_current")
    threads: 1
    resources:
        **job_resources(text_mb, memory=(1500, 5), minutes=(15, 0.2)),
    conda:
        ENVIRONMENT
    script:
        "../workflow/scripts/train_current.py"


rule build_index:
    input:
        **TABLES,
        words=ECCP / "words",
        headings=HEADINGS,
    output:
        index=directory(INDEX / "search"),
    params:
        seed=PLAN.facets.seed,
        code=PLAN.code("build_index"),
    log:
        log_of("{corpus}/build_index"),
    benchmark:
        benchmark_of("{corpus}/build_index")
    priority: 1
    threads: job_threads
    resources:
        **job_resources(text_mb, memory=(2000, 5), minutes=(20, 0.2)),
    conda:
        ENVIRONMENT
    script:
        "../workflow/scripts/build_index.py"


rule publish_index:
    input:
        **TABLES,
        summary=CORPUS / "summary.json",
        forecast=INDEX / "forecast",
        search=INDEX / "search",
        encoder=lambda wildcards: [INDEX / "encoders" / name for name in current_encoder(wildcards.corpus)],
    output:
        receipt=CURRENT / RECEIPT,
    localrule: True
    log:
        log_of("{corpus}/publish_index"),
    benchmark:
        benchmark_of("{corpus}/publish_index")
    priority: 3
    threads: 1
    resources:
        mem_mb=200,
    conda:
        ENVIRONMENT
    script:
        "../workflow/scripts/publish_index.py"
