"""Dated citations from Semantic Scholar or OpenAlex."""
