"""What lies under `compiled.py`: the cache, calls by address, and the types that kernels see."""
