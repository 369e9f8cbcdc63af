"""The index that questions read: how it is built, and when its reranker may be used."""
