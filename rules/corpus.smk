"""Turn folders and files of papers, and any citations fetched for them, into the corpus's Parquet tables.

`PLAN` holds the validated config. Snakemake reruns a job when its params change, so they list the settings
and the code version that its result depends on. Paths and input functions are defined in inputs.smk.
"""


rule read_papers:
    """Parse each file into "staged" tables, whose references are not yet linked.

    The files may be too many to be inputs, so the param `state` is a digest of their names, sizes and times.
    """
    input:
        papers_made_by_workflow,
    output:
        staged=directory(STAGED),
    params:
        sources=paper_sources,
        state=lambda wildcards: PLAN.papers_state(wildcards.corpus),
        attachments=lambda wildcards: PLAN.attachments[wildcards.corpus],
        pdf_library=PLAN.pdf_library(),
        version=VERSIONS["read_papers"],
    log:
        log_path("{corpus}/read_papers"),
    benchmark:
        benchmark_path("{corpus}/read_papers")
    threads: all_threads
    resources:
        **job_resources(files_mb, memory=(2500, 0.1), minutes=(20, 0.05)),
    conda:
        ENVIRONMENT
    script:
        "../workflow/scripts/read_papers.py"


rule link_papers:
    """Merge copies of a paper, link the references to papers, and write the five corpus tables.

    The param `stage` is a digest of the whole stage's settings. It keeps this job out of date until the stage
    has succeeded with them.
    """
    input:
        staged=STAGED,
        crawled=lambda wildcards: CRAWL / "papers.json" if CORPORA[wildcards.corpus].repository else [],
        citations=lambda wildcards: CRAWL / "citations.parquet" if CORPORA[wildcards.corpus].service else [],
    output:
        **TABLES,
        skipped=CORPUS / "skipped.csv",
        summary=CORPUS / "summary.json",
    params:
        sources=paper_sources,
        stage=lambda wildcards: PLAN.parse_digest(wildcards.corpus),
    log:
        log_path("{corpus}/link_papers"),
    benchmark:
        benchmark_path("{corpus}/link_papers")
    threads: 1
    resources:
        **job_resources(text_mb, memory=(800, 2), minutes=(15, 0.05)),
    conda:
        ENVIRONMENT
    script:
        "../workflow/scripts/link_papers.py"
