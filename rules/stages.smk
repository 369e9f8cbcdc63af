"""One target per stage. Each lists what its own stage and the stages before it end with.

An input that waits for a checkpoint is a function of its own, so that it holds up no other.
"""


rule crawl:
    input:
        crawled(),


rule parse:
    input:
        parsed(),


rule subsets:
    input:
        parsed(),
        forecast_plans(),


rule train:
    input:
        rules.subsets.input,
        lambda wildcards: predictions(),


rule eccp:
    input:
        parsed(),
        eccp_plans(),


rule embed:
    input:
        rules.eccp.input,
        lambda wildcards: rankings(),


rule index:
    input:
        parsed(),
        published_indexes(),


rule report:
    input:
        rules.train.input,
        rules.embed.input,
        rules.write_report.output,
