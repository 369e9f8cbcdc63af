"""Needs the network, but for the demo. Makes folders of papers, dated citations, Wikipedia text and label sets.

What is downloaded lies in a cache that is no output, so a rerun fetches only what is missing. The `crawl`
settings are no params, since they change how a thing is fetched and not what.
"""


rule fetch_papers:
    output:
        papers=directory(CRAWL / "papers"),
        tally=CRAWL / "papers.json",
    params:
        source=lambda wildcards: CORPORA[wildcards.corpus].model_dump(mode="json", include=set(REPOSITORIES)),
        archives=lambda wildcards: PLAN.archives_state(wildcards.corpus),
        attempt=lambda wildcards: PLAN.attempts[wildcards.corpus, "papers"],
        version=VERSIONS["fetch_papers"],
    localrule: True
    log:
        log_of("{corpus}/fetch_papers"),
    benchmark:
        benchmark_of("{corpus}/fetch_papers")
    threads: 1
    resources:
        mem_mb=1000,
    conda:
        ENVIRONMENT
    script:
        "../workflow/scripts/fetch_papers.py"


rule fetch_citations:
    input:
        staged=STAGED,
    output:
        citations=CRAWL / "citations.parquet",
        tally=CRAWL / "citations.json",
    params:
        folder=papers_folder,
        state=lambda wildcards: PLAN.tables_state(wildcards.corpus),
        service=lambda wildcards: CORPORA[wildcards.corpus].service,
        attempt=lambda wildcards: PLAN.attempts[wildcards.corpus, "citations"],
        version=VERSIONS["fetch_citations"],
    localrule: True
    log:
        log_of("{corpus}/fetch_citations"),
    benchmark:
        benchmark_of("{corpus}/fetch_citations")
    threads: 1
    resources:
        mem_mb=2000,
    conda:
        ENVIRONMENT
    script:
        "../workflow/scripts/fetch_citations.py"


rule fetch_wikipedia:
    output:
        text=TEXTS / "wikipedia.txt",
        tally=TEXTS / "wikipedia.json",
    params:
        words=PLAN.facets.wikipedia_words,
        version=VERSIONS["fetch_wikipedia"],
    localrule: True
    log:
        log_of("fetch_wikipedia"),
    benchmark:
        benchmark_of("fetch_wikipedia")
    threads: 1
    resources:
        mem_mb=1000,
    conda:
        ENVIRONMENT
    script:
        "../workflow/scripts/fetch_wikipedia.py"


rule fetch_labels:
    output:
        labels=directory(TEXTS / "{labels}"),
        tally=TEXTS / "{labels}.json",
    wildcard_constraints:
        labels="|".join(name for name, _ in PLAN.facets.labels),
    params:
        version=VERSIONS["fetch_labels"],
    localrule: True
    log:
        log_of("fetch_labels/{labels}"),
    benchmark:
        benchmark_of("fetch_labels/{labels}")
    threads: 1
    resources:
        mem_mb=500,
    conda:
        ENVIRONMENT
    script:
        "../workflow/scripts/fetch_labels.py"


rule generate_demo:
    output:
        papers=directory(RESULTS / "{corpus}" / "generated"),
    params:
        settings=lambda wildcards: CORPORA[wildcards.corpus].synthetic.plain(),
        version=VERSIONS["generate_demo"],
    log:
        log_of("{corpus}/generate_demo"),
    benchmark:
        benchmark_of("{corpus}/generate_demo")
    threads: 1
    resources:
        **job_resources(text_mb, memory=(500, 0), minutes=(15, 0)),
    conda:
        ENVIRONMENT
    script:
        "../workflow/scripts/generate_demo.py"
