"""Needs a folder of papers, or the settings of a synthetic corpus. Makes the corpus tables."""


rule generate_demo:
    output:
        papers=directory(RESULTS / "{corpus}" / "generated"),
    params:
        settings=lambda wildcards: CORPORA[wildcards.corpus].synthetic.plain(),
    log:
        log_of("{corpus}/generate_demo"),
    benchmark:
        benchmark_of("{corpus}/generate_demo")
    threads: 1
    resources:
        mem_mb=500,
    script:
        "../workflow/scripts/generate_demo.py"


rule read_papers:
    input:
        generated_papers,
    output:
        staged=directory(RESULTS / "{corpus}" / "staged"),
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
        staged=rules.read_papers.output.staged,
    output:
        **TABLES,
        skipped=CORPUS / "skipped.csv",
        summary=CORPUS / "summary.json",
    params:
        folder=papers_folder,
        results=str(RESULTS),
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
