"""Make the newly built index the one that questions use, in one step.

The corpus's tables, the forecast models, the search index, the papers' vectors and any saved encoders are
published together, so that a query command never sees a mix of old and new. The receipt tells Snakemake that
this was done.
"""

from citelens.workflow.job import job

with job(snakemake) as (inputs, outputs, params):
    from citelens.query.snapshots import publish

    parts = {"corpus": inputs.papers.parent, "forecast": inputs.forecast, "search": inputs.search}
    parts["vectors"] = inputs.vectors
    publish(outputs.receipt.parent, parts | {f"encoders/{folder.name}": folder for folder in inputs.encoders})
