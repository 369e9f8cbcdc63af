"""Fetch dated citations of a corpus's papers from Semantic Scholar or OpenAlex."""
