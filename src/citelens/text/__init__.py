"""Names, identifiers, dates, masking, the tokeniser and TF-IDF."""
