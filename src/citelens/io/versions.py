"""The version of each stage's code.

A stage's version is among its rule's params and in its cache keys. So raising it reruns that stage and what
follows, and no other edit to the package reruns anything. Raise it with every change that alters the stage's
results. A test compares the results with those in tests/known/results.json, and fails until you have raised
the version and recorded the new results with `make known-results`.
"""

VERSIONS = {
    # Rules, by their names
    "generate_demo": 1,
    "fetch_papers": 2,
    "fetch_citations": 2,
    "fetch_wikipedia": 1,
    "fetch_labels": 1,
    "read_papers": 2,
    "link_papers": 2,
    "make_subsets": 1,
    "tokenize": 1,
    "hash_papers": 1,
    "freeze_features": 1,
    "choose_point": 1,
    "collect_predictions": 1,
    "draw_queries": 1,
    "index_words": 1,
    "train_word_vectors": 1,
    "learn_facets": 1,
    "learn_profiles": 1,
    "train_current": 2,
    "encode_papers": 1,
    "build_index": 2,
    "write_report": 2,
    # The built-in forecasters, by the code that they share
    "forecast.neural": 1,
    "forecast.tfidf": 1,
    "forecast.fused": 2,
    # The built-in rankers
    "rank.fasttext": 1,
    "rank.line": 1,
    "rank.facet_text": 1,
    "rank.facet_line": 1,
    "rank.tfidf": 1,
    "rank.sentence_cosine": 1,
    "rank.cocitation": 1,
    "rank.facet_learned": 1,
    "rank.reranked": 2,
}
