"""From files to paper records, and from records to sections and mentions."""
