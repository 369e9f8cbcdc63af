"""Needs a folder of papers, and any citations that were fetched for them. Makes the corpus tables."""


rule read_papers:
    input:
        made_papers,
    output:
        staged=directory(STAGED),
    params:
        folder=papers_folder,
        results=str(RESULTS),
        state=lambda wildcards: PLAN.papers_state(wildcards.corpus),
        pdf_library=PLAN.config.pdf_library,
    log:
        log_of("{corpus}/read_papers"),
    benchmark:
        benchmark_of("{corpus}/read_papers")
    threads: PLAN.cores
    resources:
        mem_mb=2000,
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
        state=lambda wildcards: PLAN.tables_state(wildcards.corpus),
    log:
        log_of("{corpus}/link_papers"),
    benchmark:
        benchmark_of("{corpus}/link_papers")
    threads: 1
    resources:
        mem_mb=2000,
    script:
        "../workflow/scripts/link_papers.py"
