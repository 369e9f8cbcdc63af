"""This project's forecasters: one linear model of text, references, authors and similar papers."""
