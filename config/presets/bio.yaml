# The forecasting study's Bio corpus, with the published settings. It needs a GPU and the network: docs/crawling.md.
corpora:
  bio:
    biorxiv:
      categories: [biochemistry, plant biology, pharmacology and toxicology]
      since: 2015-04
      until: 2021-04
      text: html # as published; `meca: FOLDER` reads the official archives instead
    studies: [forecast]

forecast:
  overrides:
    longformer: {checkpoint: allenai/longformer-base-4096}
