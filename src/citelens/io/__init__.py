"""Files, array stores, the cache and progress: what every other package reads and writes with."""
