"""Build what the query commands read from the corpus tables: the current model and the search index.

The current model is the citation forecaster as of the corpus's last month. Both are built in the corpus's
folder `index`, and then published to its folder `current`, so that a question never sees a half-built one.

`PLAN` holds the validated config. Snakemake reruns a job when its params change, so they list the settings
and the code version that its result depends on. Paths and input functions are defined in inputs.smk.
"""

from citelens.embedding.fetch import next_attempt

SENTENCE_ENCODER = RESULTS / "{corpus}" / "sentence_encoder"
EMBEDDING = PLAN.config.embedding
# These are found once, since a job rewrites what they are read from, and only by the process that plans.
FETCH_ATTEMPTS = {
    corpus: next_attempt(EMBEDDING.model, Path(str(SENTENCE_ENCODER).format(corpus=corpus)))
    for corpus in CORPORA
    if workflow.is_main_process
}


rule fetch_sentence_encoder:
    """Copy the pretrained sentence encoder into the results, so that no job or question needs the network."""
    output:
        model=directory(SENTENCE_ENCODER),
    params:
        settings=EMBEDDING.result_settings(),
        attempt=lambda wildcards: FETCH_ATTEMPTS.get(wildcards.corpus, ""),
    localrule: True
    log:
        log_path("{corpus}/fetch_sentence_encoder"),
    benchmark:
        benchmark_path("{corpus}/fetch_sentence_encoder")
    priority: 2
    threads: 1
    resources:
        mem_mb=2000,
    conda:
        ENVIRONMENT
    script:
        "../workflow/scripts/fetch_sentence_encoder.py"


rule encode_papers:
    """Turn each paper's title and abstract into vectors, with the pretrained sentence encoder."""
    input:
        **TABLES,
        model=SENTENCE_ENCODER,
    output:
        vectors=directory(RESULTS / "{corpus}" / "vectors"),
    params:
        version=VERSIONS["encode_papers"],
    log:
        log_path("{corpus}/encode_papers"),
    benchmark:
        benchmark_path("{corpus}/encode_papers")
    priority: 1
    threads: job_threads
    resources:
        **job_resources(text_mb, memory=(2000, 2), minutes=(60, 0.2)),
        **gpu_resources(sentence_encoder_gpus),
    conda:
        ENVIRONMENT
    script:
        "../workflow/scripts/encode_papers.py"


rule train_encoder:
    """Train a neural forecaster for the corpus's last month."""
    input:
        **FORECASTER_INPUTS,
        grid=forecaster_grid_of,
    output:
        encoder=directory(INDEX / "encoders" / "{method}"),
    params:
        method=lambda wildcards: PLAN.forecaster_params(wildcards.method),
        point=lambda wildcards: PLAN.forecasters[wildcards.method].only_point,
        labels=PLAN.label_settings(),
        seed=PLAN.forecast.seeds[0],
        dates=lambda wildcards: PLAN.dates(wildcards.corpus),
    log:
        log_path("{corpus}/train_encoder/{method}"),
    benchmark:
        benchmark_path("{corpus}/train_encoder/{method}")
    priority: 1
    threads: job_threads
    resources:
        **job_resources(text_mb, memory=(1500, 4), minutes=(60, 1), model=checkpoint_mb),
        **gpu_resources(gpus_of),
    conda:
        ENVIRONMENT
    script:
        "../workflow/scripts/train_encoder.py"


rule train_current:
    """Fit the forecast models that answer questions, and forecast each paper as of its month."""
    input:
        **TABLES,
        terms=rules.hash_papers.output.terms,
        encoder_runs=lambda wildcards: runs_of(wildcards.corpus, current_encoder(wildcards.corpus)),
        encoder=lambda wildcards: [INDEX / "encoders" / name for name in current_encoder(wildcards.corpus)],
    output:
        model=directory(INDEX / "forecast"),
    params:
        settings=PLAN.current_params(),
        dates=lambda wildcards: PLAN.dates(wildcards.corpus),
        version=VERSIONS["train_current"],
    log:
        log_path("{corpus}/train_current"),
    benchmark:
        benchmark_path("{corpus}/train_current")
    threads: 1
    resources:
        **job_resources(text_mb, memory=(1500, 5), minutes=(15, 0.2)),
    conda:
        ENVIRONMENT
    script:
        "../workflow/scripts/train_current.py"


rule build_index:
    """Build the index that finds similar papers and suggests citations."""
    input:
        **TABLES,
        words=ECCP / "words",
        headings=HEADINGS,
        vectors=rules.encode_papers.output.vectors,
    output:
        index=directory(INDEX / "search"),
    params:
        seed=PLAN.facets.seed,
        version=VERSIONS["build_index"],
    log:
        log_path("{corpus}/build_index"),
    benchmark:
        benchmark_path("{corpus}/build_index")
    priority: 1
    threads: job_threads
    resources:
        **job_resources(text_mb, memory=(2000, 5), minutes=(20, 0.2)),
    conda:
        ENVIRONMENT
    script:
        "../workflow/scripts/build_index.py"


rule publish_index:
    """Make the new tables, models and index the ones that questions use, in one atomic step."""
    input:
        **TABLES,
        summary=CORPUS / "summary.json",
        forecast=INDEX / "forecast",
        search=INDEX / "search",
        vectors=rules.encode_papers.output.vectors,
        encoders=lambda wildcards: [INDEX / "encoders" / name for name in saved_encoders(wildcards.corpus)],
    output:
        receipt=CURRENT / PUBLISHED_MARKER,
    params:
        stage=lambda wildcards: PLAN.index_digest(wildcards.corpus),
    localrule: True
    log:
        log_path("{corpus}/publish_index"),
    benchmark:
        benchmark_path("{corpus}/publish_index")
    priority: 3
    threads: 1
    resources:
        mem_mb=200,
    conda:
        ENVIRONMENT
    script:
        "../workflow/scripts/publish_index.py"
