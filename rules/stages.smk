"""Define a target for each stage of the workflow, so that `snakemake parse` runs it up to there.

These rules do no work. Each lists the last outputs of its stage and of the stages before it, through the
functions in inputs.smk. An input that waits for a Snakemake checkpoint is a separate lambda, so that it holds
up no other.
"""


rule crawl:
    """Download or generate the papers, and download the citations, label sets and Wikipedia text."""
    input:
        crawl_outputs(),


rule parse:
    """Turn the papers into the corpus's tables."""
    input:
        parse_outputs(),


rule subsets:
    """Split each corpus into the monthly training and test sets on which forecasts are backtested."""
    input:
        parse_outputs(),
        forecast_plans(),


rule train:
    """Run every citation forecaster on those sets."""
    input:
        rules.subsets.input,
        lambda wildcards: forecast_outputs(),


rule eccp:
    """Draw the queries of enumerated co-citation prediction: sentences that cite several papers together."""
    input:
        parse_outputs(),
        eccp_plans(),


rule embed:
    """Train the papers' vectors, and run every ranker on those queries."""
    input:
        rules.eccp.input,
        lambda wildcards: eccp_outputs(),


rule index:
    """Build and publish what the query commands read. This needs neither study, unless an encoder is set."""
    input:
        parse_outputs(),
        published_indexes(),


rule first_index:
    """Publish an index of each followed field's newest papers, and meanwhile fetch and encode the others."""
    input:
        rules.index.input,
        for_each_corpus(CRAWL / "ahead.json", FOLLOWED),


rule report:
    """Run both studies, and write their tables and the report's page."""
    input:
        rules.train.input,
        rules.embed.input,
        rules.write_report.output,
