"""Needs both studies' results, or their reasons for being left out. Makes the tables and the page."""


rule write_report:
    input:
        summaries=each_corpus(CORPUS / "summary.json"),
        predictions=lambda wildcards: predictions(),
        rankings=lambda wildcards: rankings(),
        headings=HEADINGS,
    output:
        page=report(RESULTS / "report" / "index.html", category="Report"),
        tables=report(
            [RESULTS / "report" / f"{s}.{kind}" for s in ("forecast", "eccp") for kind in ("csv", "md", "tex")]
            + [RESULTS / "report" / "curves.csv"],
            category="Tables",
        ),
    params:
        config=lambda wildcards: PLAN.config.model_dump(mode="json", exclude=UNREPORTED),
        version=VERSIONS["write_report"],
    log:
        log_of("write_report"),
    benchmark:
        benchmark_of("write_report")
    threads: 1
    resources:
        **job_resources(text_mb, memory=(3000, 0), minutes=(30, 0)),
    conda:
        ENVIRONMENT
    script:
        "../workflow/scripts/write_report.py"
