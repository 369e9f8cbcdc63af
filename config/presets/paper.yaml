# Both studies as published: the presets cl, bio and acl in one run.
corpora:
  cl:
    arxiv: {categories: [cs.CL], since: 2014-06, until: 2020-06, text: ar5iv}
    studies: [forecast]
  bio:
    biorxiv:
      categories: [biochemistry, plant biology, pharmacology and toxicology]
      since: 2015-04
      until: 2021-04
      text: html
    studies: [forecast]
  acl:
    acl: {until: 2016}
    citation_service: none
    studies: [eccp]

forecast:
  overrides:
    longformer: {checkpoint: allenai/longformer-base-4096}

facets:
  # The study used Teufel's corpus, which has no confirmed address. If you have it, add `teufel: FOLDER`.
  labels: {nlm: download, scicite: download, clscisumm: download}
  wikipedia_words: 1000000000
