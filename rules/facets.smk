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
        version=VERSIONS["draw_queries"],
    log:
        log_of("{corpus}/draw_queries"),
    benchmark:
        benchmark_of("{corpus}/draw_queries")
    threads: 1
    resources:
        **job_resources(text_mb, memory=(800, 2), minutes=(10, 0.01)),
    conda:
        ENVIRONMENT
    script:
        "../workflow/scripts/draw_queries.py"


rule index_words:
    input:
        papers=TABLES["papers"],
        sections=TABLES["sections"],
    output:
        words=directory(ECCP / "words"),
    params:
        version=VERSIONS["index_words"],
    log:
        log_of("{corpus}/index_words"),
    benchmark:
        benchmark_of("{corpus}/index_words")
    threads: 1
    resources:
        **job_resources(text_mb, memory=(800, 1), minutes=(10, 0.02)),
    conda:
        ENVIRONMENT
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
        version=VERSIONS["train_word_vectors"],
    log:
        log_of("{corpus}/train_word_vectors/{task}"),
    benchmark:
        benchmark_of("{corpus}/train_word_vectors/{task}")
    threads: job_threads
    resources:
        **job_resources(text_mb, memory=(4000, 2), minutes=(240, 1)),
    conda:
        ENVIRONMENT
    script:
        "../workflow/scripts/train_word_vectors.py"


rule learn_facets:
    input:
        **TABLES,
        words=ECCP / "words",
        queries=ECCP / "queries.parquet",
        word_vectors=start_vectors,
        labels=list(PLAN.downloaded_labels().values()),
        headings=HEADINGS,
    output:
        facets=ECCP / "{task}" / "facets.npz",
        summary=ECCP / "{task}" / "classifiers.json",
    params:
        settings=PLAN.facet_settings(),
        state=PLAN.labels_state(),
        version=VERSIONS["learn_facets"],
    log:
        log_of("{corpus}/learn_facets/{task}"),
    benchmark:
        benchmark_of("{corpus}/learn_facets/{task}")
    threads: job_threads
    resources:
        **job_resources(text_mb, memory=(3000, 6), minutes=(30, 0.5)),
    conda:
        ENVIRONMENT
    script:
        "../workflow/scripts/learn_facets.py"


rule learn_profiles:
    input:
        **TABLES,
        words=ECCP / "words",
        queries=ECCP / "queries.parquet",
        headings=HEADINGS,
    output:
        profiles=directory(ECCP / "{task}" / "profiles"),
    params:
        seed=PLAN.facets.seed,
        version=VERSIONS["learn_profiles"],
    log:
        log_of("{corpus}/learn_profiles/{task}"),
    benchmark:
        benchmark_of("{corpus}/learn_profiles/{task}")
    priority: 2
    threads: job_threads
    resources:
        **job_resources(text_mb, memory=(1500, 5), minutes=(15, 0.05)),
    conda:
        ENVIRONMENT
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
        ranker=lambda wildcards: PLAN.rankers[wildcards.ranker].identity,
        points=lambda wildcards: PLAN.rankers[wildcards.ranker].points,
        seed=PLAN.facets.seed,
    log:
        log_of("{corpus}/tune_ranker/{task}/{ranker}"),
    benchmark:
        benchmark_of("{corpus}/tune_ranker/{task}/{ranker}")
    threads: job_threads
    resources:
        **job_resources(text_mb, memory=(1000, 2), minutes=(20, 0.2)),
    conda:
        ENVIRONMENT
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
        ranker=lambda wildcards: PLAN.rankers[wildcards.ranker].identity,
        point=lambda wildcards: PLAN.rankers[wildcards.ranker].only_point,
        seed=PLAN.facets.seed,
    log:
        log_of("{corpus}/rank/{protocol}/{ranker}"),
    benchmark:
        benchmark_of("{corpus}/rank/{protocol}/{ranker}")
    priority: 1
    threads: job_threads
    resources:
        **job_resources(text_mb, memory=(1500, 5), minutes=(15, 0.1)),
    conda:
        ENVIRONMENT
    script:
        "../workflow/scripts/rank.py"


rule check_ranker:
    """Check that a plug-in's scores stay the same when the hidden citations are taken out of the corpus."""
    input:
        **TABLES,
        words=ECCP / "words",
        queries=ECCP / "queries.parquet",
        vectors=lambda wildcards: vectors_of(wildcards.protocol, wildcards.ranker),
        grid=tuning_of,
    output:
        verdict=ECCP / "{protocol}" / "leak_checks" / "{ranker}.json",
    params:
        ranker=lambda wildcards: PLAN.rankers[wildcards.ranker].identity,
        point=lambda wildcards: PLAN.rankers[wildcards.ranker].only_point,
        seed=PLAN.facets.seed,
    log:
        log_of("{corpus}/check_ranker/{protocol}/{ranker}"),
    benchmark:
        benchmark_of("{corpus}/check_ranker/{protocol}/{ranker}")
    priority: 1
    threads: 1
    resources:
        **job_resources(text_mb, memory=(1500, 5), minutes=(15, 0.2)),
    conda:
        ENVIRONMENT
    script:
        "../workflow/scripts/check_ranker.py"


rule collect_rankings:
    input:
        parts=rankings_of,
        leak_checks=ranker_leak_checks,
    output:
        rankings=ECCP / "rankings.parquet",
    params:
        stage=PLAN.embed_digest(),
    log:
        log_of("{corpus}/collect_rankings"),
    benchmark:
        benchmark_of("{corpus}/collect_rankings")
    threads: 1
    resources:
        **job_resources(text_mb, memory=(800, 0), minutes=(10, 0)),
    conda:
        ENVIRONMENT
    script:
        "../workflow/scripts/collect_rankings.py"
