"""arXiv, bioRxiv and the ACL Anthology, each crawled into a folder of papers."""
