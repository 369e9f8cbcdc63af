"""Run the study of similar papers: draw its queries, train its vectors, and collect each ranker's rankings.

The study is enumerated co-citation prediction (ECCP). A query is a sentence that cites several papers side by
side. Given the sentence and the first paper, a ranker must find the others. A facet is a paper's objective,
method or result.

A {protocol} is `sampled` (random sentences) or `later` (sentences from the last months). A {task} is a set of
queries with the part of the corpus that may be learned from for them. Each protocol has a task of its name,
and `later_dev` holds the development queries of `later`.

`PLAN` holds the validated config. Snakemake reruns a job when its params change, so they list the settings
and the code version that its result depends on. Paths and input functions are defined in inputs.smk.
"""


checkpoint draw_queries:
    """Draw the development and test queries, and record which protocols the corpus is large enough for.

    This is a checkpoint, since the later jobs depend on that record.
    """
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
        log_path("{corpus}/draw_queries"),
    benchmark:
        benchmark_path("{corpus}/draw_queries")
    threads: 1
    resources:
        **job_resources(text_mb, memory=(800, 2), minutes=(10, 0.01)),
    conda:
        ENVIRONMENT
    script:
        "../workflow/scripts/draw_queries.py"


rule index_words:
    """Store each paper's text as word ids, without its citation markers."""
    input:
        papers=TABLES["papers"],
        sections=TABLES["sections"],
    output:
        words=directory(ECCP / "words"),
    params:
        version=VERSIONS["index_words"],
    log:
        log_path("{corpus}/index_words"),
    benchmark:
        benchmark_path("{corpus}/index_words")
    threads: 1
    resources:
        **job_resources(text_mb, memory=(800, 1), minutes=(10, 0.02)),
    conda:
        ENVIRONMENT
    script:
        "../workflow/scripts/index_words.py"


rule train_word_vectors:
    """Train fastText word vectors on the task's papers, and on Wikipedia if that is configured."""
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
        log_path("{corpus}/train_word_vectors/{task}"),
    benchmark:
        benchmark_path("{corpus}/train_word_vectors/{task}")
    threads: job_threads
    resources:
        **job_resources(text_mb, memory=(4000, 2), minutes=(240, 1)),
    conda:
        ENVIRONMENT
    script:
        "../workflow/scripts/train_word_vectors.py"


rule learn_facets:
    """Train the published method's facet classifiers, and give each paper a text vector for each facet."""
    input:
        **TABLES,
        words=ECCP / "words",
        queries=ECCP / "queries.parquet",
        word_vectors=pretrained_word_vectors,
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
        log_path("{corpus}/learn_facets/{task}"),
    benchmark:
        benchmark_path("{corpus}/learn_facets/{task}")
    threads: job_threads
    resources:
        **job_resources(text_mb, memory=(3000, 6), minutes=(30, 0.5)),
    conda:
        ENVIRONMENT
    script:
        "../workflow/scripts/learn_facets.py"


rule learn_profiles:
    """Train the contrastive facet encoder that the rankers `facet_learned` and `reranked` start from."""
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
        log_path("{corpus}/learn_profiles/{task}"),
    benchmark:
        benchmark_path("{corpus}/learn_profiles/{task}")
    priority: 2
    threads: job_threads
    resources:
        **job_resources(text_mb, memory=(1500, 5), minutes=(15, 0.05)),
    conda:
        ENVIRONMENT
    script:
        "../workflow/scripts/learn_profiles.py"


rule tune_ranker:
    """Score each point of a ranker's hyperparameter grid on the development queries, and record the best."""
    input:
        **TABLES,
        words=ECCP / "words",
        queries=ECCP / "queries.parquet",
        vectors=lambda wildcards: vectors_of(wildcards.task, wildcards.ranker),
        sentence_vectors=sentence_vectors_of,
    output:
        grid=ECCP / "{task}" / "grid" / "{ranker}.json",
    params:
        ranker=lambda wildcards: PLAN.rankers[wildcards.ranker].identity,
        points=lambda wildcards: PLAN.rankers[wildcards.ranker].points,
        seed=PLAN.facets.seed,
    log:
        log_path("{corpus}/tune_ranker/{task}/{ranker}"),
    benchmark:
        benchmark_path("{corpus}/tune_ranker/{task}/{ranker}")
    threads: job_threads
    resources:
        **job_resources(text_mb, memory=(1000, 2), minutes=(20, 0.2)),
    conda:
        ENVIRONMENT
    script:
        "../workflow/scripts/tune_ranker.py"


rule rank:
    """Fit one ranker, and rank the corpus for each test query of one protocol."""
    input:
        **TABLES,
        words=ECCP / "words",
        queries=ECCP / "queries.parquet",
        vectors=lambda wildcards: vectors_of(wildcards.protocol, wildcards.ranker),
        sentence_vectors=sentence_vectors_of,
        grid=ranker_grid_of,
    output:
        rankings=ECCP / "{protocol}" / "rankings" / "{ranker}.parquet",
    params:
        ranker=lambda wildcards: PLAN.rankers[wildcards.ranker].identity,
        point=lambda wildcards: PLAN.rankers[wildcards.ranker].only_point,
        seed=PLAN.facets.seed,
    log:
        log_path("{corpus}/rank/{protocol}/{ranker}"),
    benchmark:
        benchmark_path("{corpus}/rank/{protocol}/{ranker}")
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
        sentence_vectors=sentence_vectors_of,
        grid=ranker_grid_of,
    output:
        verdict=ECCP / "{protocol}" / "leak_checks" / "{ranker}.json",
    params:
        ranker=lambda wildcards: PLAN.rankers[wildcards.ranker].identity,
        point=lambda wildcards: PLAN.rankers[wildcards.ranker].only_point,
        seed=PLAN.facets.seed,
    log:
        log_path("{corpus}/check_ranker/{protocol}/{ranker}"),
    benchmark:
        benchmark_path("{corpus}/check_ranker/{protocol}/{ranker}")
    priority: 1
    threads: 1
    resources:
        **job_resources(text_mb, memory=(1500, 5), minutes=(15, 0.2)),
    conda:
        ENVIRONMENT
    script:
        "../workflow/scripts/check_ranker.py"


rule collect_rankings:
    """Join the rankings of all rankers and protocols in one table, once the leak checks have passed."""
    input:
        parts=rankings_of,
        leak_checks=ranker_leak_checks,
    output:
        rankings=ECCP / "rankings.parquet",
    params:
        stage=PLAN.embed_digest(),
    log:
        log_path("{corpus}/collect_rankings"),
    benchmark:
        benchmark_path("{corpus}/collect_rankings")
    threads: 1
    resources:
        **job_resources(text_mb, memory=(800, 0), minutes=(10, 0)),
    conda:
        ENVIRONMENT
    script:
        "../workflow/scripts/collect_rankings.py"
