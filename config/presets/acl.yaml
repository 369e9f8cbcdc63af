# The facet study's corpus, with the published settings. It needs the network: docs/crawling.md.
corpora:
  acl:
    acl: {until: 2016}
    citation_service: none # the study links the papers' own references
    studies: [eccp]

facets:
  # The study used Teufel's corpus, which has no confirmed address. If you have it, add `teufel: FOLDER`.
  labels: {nlm: download, scicite: download, clscisumm: download}
  wikipedia_words: 1000000000
