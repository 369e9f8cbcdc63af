"""Download papers, dated citations, Wikipedia text and label sets, or generate the demo's papers.

Each download also writes a crawl report, a JSON file that counts what was fetched and says why anything was
not. The param `attempt` changes, and so reruns a crawl, when the last report lists failures to retry.

What is downloaded lies in a cache that is no output, so a rerun fetches only what is missing. The `crawl`
settings are no params, since they change how a thing is fetched and not what.

`PLAN` holds the validated config. Snakemake reruns a job when its params change, so they list the settings
and the code version that its result depends on. Paths and input functions are defined in inputs.smk.
"""


rule fetch_papers:
    """Crawl arXiv, bioRxiv or the ACL Anthology into a folder of papers."""
    output:
        papers=directory(CRAWL / "papers"),
        crawl_report=CRAWL / "papers.json",
    params:
        source=lambda wildcards: CORPORA[wildcards.corpus].model_dump(mode="json", include=set(REPOSITORIES)),
        archives=lambda wildcards: PLAN.archives_state(wildcards.corpus),
        attempt=lambda wildcards: PLAN.attempts[wildcards.corpus, "papers"],
        version=VERSIONS["fetch_papers"],
    localrule: True
    log:
        log_path("{corpus}/fetch_papers"),
    benchmark:
        benchmark_path("{corpus}/fetch_papers")
    threads: 1
    resources:
        mem_mb=1000,
    conda:
        ENVIRONMENT
    script:
        "../workflow/scripts/fetch_papers.py"


rule fetch_field:
    """Fetch a followed field's abstracts, authors, references and citation totals as paper records.

    An update changes the times among the field's settings, and so reruns this job.
    """
    output:
        papers=directory(CRAWL / "field"),
        crawl_report=CRAWL / "field.json",
    params:
        field=lambda wildcards: CORPORA[wildcards.corpus].follow.plain(),
        pdf_library=PLAN.pdf_library(),
        version=VERSIONS["fetch_papers"],
    localrule: True
    log:
        log_path("{corpus}/fetch_field"),
    benchmark:
        benchmark_path("{corpus}/fetch_field")
    threads: all_threads
    resources:
        mem_mb=1500,
    conda:
        ENVIRONMENT
    script:
        "../workflow/scripts/fetch_field.py"


rule fetch_ahead:
    """Fetch the rest of a field while its newest papers are indexed, and encode each page as it comes.

    This only fills the caches. It mostly waits, so it claims no core, and holds up no job that wants them all.
    """
    input:
        first_report=CRAWL / "field.json",
        model=RESULTS / "{corpus}" / "sentence_encoder",
    output:
        crawl_report=CRAWL / "ahead.json",
    localrule: True
    log:
        log_path("{corpus}/fetch_ahead"),
    benchmark:
        benchmark_path("{corpus}/fetch_ahead")
    priority: 4
    threads: 0
    resources:
        mem_mb=1000,
    conda:
        ENVIRONMENT
    script:
        "../workflow/scripts/fetch_ahead.py"


rule fetch_citations:
    """Ask Semantic Scholar or OpenAlex who cites each parsed paper, and when."""
    input:
        staged=STAGED,
    output:
        citations=CRAWL / "citations.parquet",
        crawl_report=CRAWL / "citations.json",
    params:
        sources=paper_sources,
        state=lambda wildcards: PLAN.tables_state(wildcards.corpus),
        service=lambda wildcards: CORPORA[wildcards.corpus].service,
        attempt=lambda wildcards: PLAN.attempts[wildcards.corpus, "citations"],
        version=VERSIONS["fetch_citations"],
    localrule: True
    log:
        log_path("{corpus}/fetch_citations"),
    benchmark:
        benchmark_path("{corpus}/fetch_citations")
    threads: 1
    resources:
        mem_mb=2000,
    conda:
        ENVIRONMENT
    script:
        "../workflow/scripts/fetch_citations.py"


rule fetch_wikipedia:
    """Download the first words of English Wikipedia, as more text for the word vectors."""
    output:
        text=TEXTS / "wikipedia.txt",
        crawl_report=TEXTS / "wikipedia.json",
    params:
        words=PLAN.facets.wikipedia_words,
        version=VERSIONS["fetch_wikipedia"],
    localrule: True
    log:
        log_path("fetch_wikipedia"),
    benchmark:
        benchmark_path("fetch_wikipedia")
    threads: 1
    resources:
        mem_mb=1000,
    conda:
        ENVIRONMENT
    script:
        "../workflow/scripts/fetch_wikipedia.py"


rule fetch_labels:
    """Download one published set of labelled headings or citing sentences, for the facet classifiers."""
    output:
        labels=directory(TEXTS / "{labels}"),
        crawl_report=TEXTS / "{labels}.json",
    wildcard_constraints:
        labels="|".join(name for name, _ in PLAN.facets.labels),
    params:
        version=VERSIONS["fetch_labels"],
    localrule: True
    log:
        log_path("fetch_labels/{labels}"),
    benchmark:
        benchmark_path("fetch_labels/{labels}")
    threads: 1
    resources:
        mem_mb=500,
    conda:
        ENVIRONMENT
    script:
        "../workflow/scripts/fetch_labels.py"


rule generate_demo:
    """Generate the demo's synthetic papers, which needs no network."""
    output:
        papers=directory(RESULTS / "{corpus}" / "generated"),
    params:
        settings=lambda wildcards: CORPORA[wildcards.corpus].synthetic.plain(),
        version=VERSIONS["generate_demo"],
    log:
        log_path("{corpus}/generate_demo"),
    benchmark:
        benchmark_path("{corpus}/generate_demo")
    threads: 1
    resources:
        **job_resources(text_mb, memory=(500, 0), minutes=(15, 0)),
    conda:
        ENVIRONMENT
    script:
        "../workflow/scripts/generate_demo.py"
