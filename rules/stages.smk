"""One target per stage. Each can be run alone, or forced with --force or --forcerun."""


rule crawl:
    input:
        stage("crawl", crawled),


rule parse:
    input:
        stage("parse", lambda: each_corpus(CORPUS / "summary.json")),


rule subsets:
    input:
        stage("subsets", forecast_plans),


rule train:
    input:
        stage("train", predictions),


rule eccp:
    input:
        stage("eccp", eccp_plans),


rule embed:
    input:
        stage("embed", rankings),


rule index:
    input:
        stage("index", current),


rule report:
    input:
        stage("report", lambda: rules.write_report.output),
