"""Download papers, citations and training data from public services, through one cached HTTP client."""
