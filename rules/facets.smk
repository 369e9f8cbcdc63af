"""Needs the corpus tables. Makes the ECCP queries, the vectors, and every ranker's answers."""


checkpoint draw_queries:
    input:
        papers=TABLES["papers"],
        mentions=TABLES["mentions"],
    output:
        queries=ECCP / "queries.parquet",
        plan=ECCP / "plan.json",
    params:
        protocols=PLAN.facets.protocols,
        settings=PLAN.facets.queries.plain(),
        seed=PLAN.facets.seed,
    log:
        log_of("{corpus}/draw_queries"),
    benchmark:
        benchmark_of("{corpus}/draw_queries")
    threads: 1
    resources:
        mem_mb=1500,
    script:
        "../workflow/scripts/draw_queries.py"


rule index_words:
    input:
        papers=TABLES["papers"],
        sections=TABLES["sections"],
    output:
        words=directory(ECCP / "words"),
    log:
        log_of("{corpus}/index_words"),
    benchmark:
        benchmark_of("{corpus}/index_words")
    threads: 1
    resources:
        mem_mb=1000,
    script:
        "../workflow/scripts/index_words.py"


rule train_word_vectors:
    input:
        **TABLES,
        words=ECCP / "words",
        queries=ECCP / "queries.parquet",
        wikipedia=wikipedia_text(),
    output:
        vectors=ECCP / "{task}" / "word_vectors.npz",
    params:
        settings=PLAN.facets.word_vectors.plain(),
        seed=PLAN.facets.seed,
    log:
        log_of("{corpus}/train_word_vectors/{task}"),
    benchmark:
        benchmark_of("{corpus}/train_word_vectors/{task}")
    threads: PLAN.threads
    resources:
        mem_mb=4000,
    script:
        "../workflow/scripts/train_word_vectors.py"


rule learn_facets:
    input:
        **TABLES,
        words=ECCP / "words",
        queries=ECCP / "queries.parquet",
        word_vectors=start_vectors,
        labels=list(PLAN.downloaded_labels().values()),
    output:
        facets=ECCP / "{task}" / "facets.npz",
        summary=ECCP / "{task}" / "classifiers.json",
    params:
        settings=PLAN.facet_settings(),
        headings=str(HEADINGS),
        state=PLAN.labels_state(HEADINGS),
    log:
        log_of("{corpus}/learn_facets/{task}"),
    benchmark:
        benchmark_of("{corpus}/learn_facets/{task}")
    threads: PLAN.threads
    resources:
        mem_mb=4000,
    script:
        "../workflow/scripts/learn_facets.py"


rule learn_profiles:
    input:
        **TABLES,
        words=ECCP / "words",
        queries=ECCP / "queries.parquet",
    output:
        profiles=directory(ECCP / "{task}" / "profiles"),
    params:
        headings=str(HEADINGS),
        state=PLAN.files_state(HEADINGS),
        seed=PLAN.facets.seed,
    log:
        log_of("{corpus}/learn_profiles/{task}"),
    benchmark:
        benchmark_of("{corpus}/learn_profiles/{task}")
    threads: PLAN.threads
    resources:
        mem_mb=2000,
    script:
        "../workflow/scripts/learn_profiles.py"


rule tune_ranker:
    input:
        **TABLES,
        words=ECCP / "words",
        queries=ECCP / "queries.parquet",
        vectors=lambda wildcards: vectors_of(wildcards.task, wildcards.ranker),
    output:
        grid=ECCP / "{task}" / "grid" / "{ranker}.json",
    params:
        points=lambda wildcards: PLAN.ranker_points(wildcards.ranker),
        seed=PLAN.facets.seed,
    log:
        log_of("{corpus}/tune_ranker/{task}/{ranker}"),
    benchmark:
        benchmark_of("{corpus}/tune_ranker/{task}/{ranker}")
    threads: PLAN.threads
    resources:
        mem_mb=1500,
    script:
        "../workflow/scripts/tune_ranker.py"


rule rank:
    input:
        **TABLES,
        words=ECCP / "words",
        queries=ECCP / "queries.parquet",
        vectors=lambda wildcards: vectors_of(wildcards.protocol, wildcards.ranker),
        grid=tuning_of,
    output:
        rankings=ECCP / "{protocol}" / "rankings" / "{ranker}.parquet",
    params:
        points=lambda wildcards: PLAN.ranker_points(wildcards.ranker),
        seed=PLAN.facets.seed,
    log:
        log_of("{corpus}/rank/{protocol}/{ranker}"),
    benchmark:
        benchmark_of("{corpus}/rank/{protocol}/{ranker}")
    threads: PLAN.threads
    resources:
        mem_mb=1500,
    script:
        "../workflow/scripts/rank.py"


rule collect_rankings:
    input:
        parts=rankings_of,
    output:
        rankings=ECCP / "rankings.parquet",
    log:
        log_of("{corpus}/collect_rankings"),
    benchmark:
        benchmark_of("{corpus}/collect_rankings")
    threads: 1
    resources:
        mem_mb=500,
    script:
        "../workflow/scripts/collect_rankings.py"
