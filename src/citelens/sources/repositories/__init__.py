"""Crawl arXiv, bioRxiv or the ACL Anthology into a folder of papers."""
