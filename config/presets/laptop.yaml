# For a CPU: a small encoder on short chunks, one seed, one grid point, and less text for the word vectors.
# The values were chosen on development data; docs/results.md says how.
threads: 1 # small jobs go faster side by side than on several threads each

forecast:
  seeds: [0]
  schedule: warm
  neural:
    checkpoint: google/bert_uncased_L-2_H-128_A-2
    chunk_tokens: 64
    overlap: 8
    max_chunks: 3
    max_sections: 10
    batch_size: 16
    epochs: 4
    rate: 3.0e-4
  overrides:
    bert_abstract: {chunk_tokens: 256}
    bert_first: {chunk_tokens: 512}
    longformer: {chunk_tokens: 1024, window: 64}
    schubert: {chunk_tokens: 256, max_chunks: 16, gru_width: 128, epochs: 10}
  tfidf: {ngrams: 2, min_papers: 5, penalty: 0.5}

facets:
  word_vectors: {max_words: 20000000, epochs: 2, buckets: 0}
  section_classifier: {max_examples: 20000, max_words: 300, buckets: 200000}
  context_classifier: {max_examples: 40000, buckets: 200000}
  averaging: {weighting: tfidf, whiten: true}
  line: {order: 2, hops: 1, negatives: 15, samples: [50, 65]}
