"""Reading and writing that all packages share: atomic files, array stores, the cache, and progress logs."""
