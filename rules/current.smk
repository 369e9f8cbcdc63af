"""Needs the corpus tables. Makes what the query commands read: the current model and the search index."""


rule train_current:
    input:
        **TABLES,
        terms=rules.hash_papers.output.terms,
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
