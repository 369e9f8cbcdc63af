# The forecasting study's CL corpus, with the published settings. It needs a GPU and the network: docs/crawling.md.
corpora:
  cl:
    arxiv:
      categories: [cs.CL]
      since: 2014-06
      until: 2020-06
      text: ar5iv # as published, though it may be a later version; v1 gives version 1
    studies: [forecast]

forecast:
  overrides:
    longformer: {checkpoint: allenai/longformer-base-4096}
