"""The one HTTP layer, and the cache behind it."""
