"""Build the search index that questions read, and decide when its reranker may be used."""
