"""Needs the corpus tables. Makes what the query commands read: the current model and the search index."""


rule train_encoder:
    input:
        papers=TABLES["papers"],
        citations=TABLES["citations"],
        tokens=tokens_of,
        checkpoint=checkpoint_of,
        grid=rules.choose_point.output.grid,
    output:
        encoder=directory(CURRENT / "encoders" / "{method}"),
    params:
        recipe=lambda wildcards: PLAN.method_settings(wildcards.method),
        hardware=lambda wildcards: PLAN.hardware(wildcards.method),
        settings={key: own for key, own in PLAN.current_settings().items() if key != "fused"},
        until=lambda wildcards: CORPORA[wildcards.corpus].citations_until,
        seed=PLAN.forecast.seeds[0],
    log:
        log_of("{corpus}/train_encoder/{method}"),
    benchmark:
        benchmark_of("{corpus}/train_encoder/{method}")
    priority: 1
    threads: PLAN.threads
    resources:
        mem_mb=2000,
        gpu=lambda wildcards: PLAN.gpus(wildcards.method),
    script:
        "../workflow/scripts/train_encoder.py"


rule train_current:
    input:
        **TABLES,
        terms=rules.hash_papers.output.terms,
        encoder_runs=lambda wildcards: runs_of(wildcards.corpus, current_encoder(wildcards.corpus)),
        encoder=lambda wildcards: [CURRENT / "encoders" / name for name in current_encoder(wildcards.corpus)],
    output:
        model=directory(CURRENT / "forecast"),
    params:
        settings=PLAN.current_settings(),
        dates=lambda wildcards: PLAN.dates(wildcards.corpus),
    log:
        log_of("{corpus}/train_current"),
    benchmark:
        benchmark_of("{corpus}/train_current")
    threads: 1
    resources:
        mem_mb=2500,
    script:
        "../workflow/scripts/train_current.py"


rule build_index:
    input:
        **TABLES,
        words=ECCP / "words",
    output:
        index=directory(CURRENT / "search"),
    params:
        headings=str(HEADINGS),
        state=PLAN.files_state(HEADINGS),
        seed=PLAN.facets.seed,
    log:
        log_of("{corpus}/build_index"),
    benchmark:
        benchmark_of("{corpus}/build_index")
    threads: PLAN.threads
    resources:
        mem_mb=3000,
    script:
        "../workflow/scripts/build_index.py"
