# The demo: a synthetic corpus and small settings, so that every method runs in minutes on a CPU.
# config/README.md lists all keys.
threads: 1

corpora:
  demo:
    synthetic: {papers: 640, months: 48, seed: 0}

forecast:
  seeds: [0]
  schedule: warm
  neural:
    checkpoint: google/bert_uncased_L-2_H-128_A-2
    chunk_tokens: 48
    overlap: 8
    max_chunks: 2
    batch_size: 10
    epochs: 4
    rate: 5.0e-4
    warm_share: 0.04
  overrides:
    longformer: {chunk_tokens: 192, window: 32}
    schubert: {epochs: 10, gru_width: 64}
  tfidf:
    penalty: [0.3, 3]

facets:
  queries: {test: 200, dev: 100}
  word_vectors: {dimension: 32, epochs: 2, buckets: 1000}
  section_classifier: {dimension: 32, buckets: 10000}
  context_classifier: {dimension: 32, buckets: 10000}
  line: {dimension: 32, hops: 1}
  facet_line: {hops: 2}
