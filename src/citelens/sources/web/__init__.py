"""The HTTP client that all downloads use, with its rate limit and its cache."""
