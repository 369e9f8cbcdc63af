"""Write the report on both studies: citation forecasts, and enumerated co-citation prediction (ECCP).

`PLAN` holds the validated config. Snakemake reruns a job when its params change, so they list the settings
and the code version that its result depends on. Paths and input functions are defined in inputs.smk.
"""


rule write_report:
    """Write each study's table as CSV, Markdown and LaTeX, the training curves, and one HTML page.

    For a corpus that a study left out, the page gives the reason.
    """
    input:
        summaries=for_each_corpus(CORPUS / "summary.json"),
        predictions=lambda wildcards: forecast_outputs(),
        rankings=lambda wildcards: eccp_outputs(),
        headings=HEADINGS,
    output:
        page=report(RESULTS / "report" / "index.html", category="Report"),
        tables=report(
            [
                *(RESULTS / "report" / f"forecast.{suffix}" for suffix in ("csv", "md", "tex")),
                *(RESULTS / "report" / f"eccp.{suffix}" for suffix in ("csv", "md", "tex")),
                RESULTS / "report" / "curves.csv",
            ],
            category="Tables",
        ),
        single_tables=directory(RESULTS / "report" / "tables"),
        figures=directory(RESULTS / "report" / "figures"),
    params:
        config=lambda wildcards: PLAN.config.model_dump(mode="json", exclude=UNREPORTED),
        version=VERSIONS["write_report"],
    log:
        log_path("write_report"),
    benchmark:
        benchmark_path("write_report")
    threads: 1
    resources:
        **job_resources(text_mb, memory=(3000, 0), minutes=(30, 0)),
    conda:
        ENVIRONMENT
    script:
        "../workflow/scripts/write_report.py"
