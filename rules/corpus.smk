"""Needs a folder of papers, and any citations that were fetched for them. Makes the corpus tables."""


rule read_papers:
    input:
        made_papers,
    output:
        staged=directory(STAGED),
    params:
        folder=papers_folder,
        state=lambda wildcards: PLAN.papers_state(wildcards.corpus),
        pdf_library=PLAN.pdf_library(),
        version=VERSIONS["read_papers"],
    log:
        log_of("{corpus}/read_papers"),
    benchmark:
        benchmark_of("{corpus}/read_papers")
    threads: all_threads
    resources:
        **job_resources(files_mb, memory=(2500, 0.1), minutes=(20, 0.05)),
    conda:
        ENVIRONMENT
    script:
        "../workflow/scripts/read_papers.py"


rule link_papers:
    input:
        staged=STAGED,
        crawled=lambda wildcards: CRAWL / "papers.json" if CORPORA[wildcards.corpus].repository else [],
        citations=lambda wildcards: CRAWL / "citations.parquet" if CORPORA[wildcards.corpus].service else [],
    output:
        **TABLES,
        skipped=CORPUS / "skipped.csv",
        summary=CORPUS / "summary.json",
    params:
        folder=papers_folder,
        stage=lambda wildcards: PLAN.parse_digest(wildcards.corpus),
    log:
        log_of("{corpus}/link_papers"),
    benchmark:
        benchmark_of("{corpus}/link_papers")
    threads: 1
    resources:
        **job_resources(text_mb, memory=(800, 2), minutes=(15, 0.05)),
    conda:
        ENVIRONMENT
    script:
        "../workflow/scripts/link_papers.py"
