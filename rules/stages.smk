"""One target per stage. Each can be run alone, or forced with --force or --forcerun."""


rule crawl:
    input:
        stage("crawl", crawled),


rule parse:
    input:
        stage("parse", parsed),


rule subsets:
    input:
        stage("subsets", parsed, forecast_plans),


rule train:
    input:
        stage("train", parsed, forecast_plans, predictions, forecast_steps),


rule eccp:
    input:
        stage("eccp", parsed, eccp_plans),


rule embed:
    input:
        stage("embed", parsed, eccp_plans, rankings, ranking_steps),


rule index:
    input:
        stage("index", parsed, current, current_steps),


rule report:
    input:
        stage("report", *REPORTED),
        rules.write_report.output,
