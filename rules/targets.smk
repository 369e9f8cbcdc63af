"""What each stage target asks for.

Snakemake does not make a missing file again while what was made from it still stands. After a failed or
cancelled rerun, the old tables would so pass for new. A target therefore lists the files on its way too.
"""

from types import SimpleNamespace

from citelens.workflow.stages import pass_on_force


def stage(name, *parts):
    """An input function for each part, so that one which waits for a checkpoint holds up no other."""

    def inputs(files):
        return lambda wildcards: pass_on_force(workflow, name) or files()

    return [*map(inputs, parts)]


def filled(corpus, *parts):
    paths = (path for part in parts for path in (part if isinstance(part, list) else [part]))
    return [str(path).format(corpus=corpus) for path in paths]


def parsed():
    made = (made_papers(SimpleNamespace(corpus=corpus)) for corpus in CORPORA)
    return [*filter(None, made), *each_corpus(STAGED), *each_corpus(CORPUS / "summary.json")]


def prepared(corpus, methods):
    files = []
    for method in methods:
        own = SimpleNamespace(method=method)
        files += filled(corpus, checkpoint_of(own), prepared_inputs(own), trials_of(own), grid_of(own))
        files += filled(corpus, tokens_of(own) if method in PLAN.recipes else [])
    return files


def forecast_steps():
    files = []
    for corpus in filter(months_of, PLAN.config.corpora_of("forecast")):
        methods = PLAN.forecast.methods
        needed = [own for own in dict.fromkeys([*methods, *map(PLAN.forecast.encoder_of, methods)]) if own]
        files += prepared(corpus, [own for own in needed if own not in VARIANTS])
        files += filled(corpus, runs_of(corpus, needed), [FORECAST / "terms"] * any(map(VARIANTS.get, needed)))
    return files


def ranking_steps():
    files = []
    for corpus in PLAN.config.corpora_of("eccp"):
        for protocol in protocols_of(corpus):
            files += filled(corpus, ECCP / "words")
            for ranker in PLAN.facets.rankers:
                grid = tuning_of(SimpleNamespace(protocol=protocol, ranker=ranker))
                files += filled(corpus, grid, ECCP / protocol / "rankings" / f"{ranker}.parquet")
                for task in {protocol, DEV_TASK[protocol] if grid else protocol}:
                    files += filled(corpus, vectors_of(task, ranker))
                    if PLAN.ranker_vectors(ranker) == "facets.npz" and start_vectors(None):
                        files += filled(corpus, vectors_of(task, "fasttext"))
    return sorted(set(files))


def current_steps():
    files = each_corpus(FORECAST / "terms") + each_corpus(ECCP / "words")
    for corpus in CORPORA:
        encoder = current_encoder(corpus)
        files += prepared(corpus, encoder)
        files += filled(corpus, runs_of(corpus, encoder), [INDEX / "encoders" / name for name in encoder])
    return files


REPORTED = [parsed, forecast_plans, eccp_plans, predictions, forecast_steps, rankings, ranking_steps]
