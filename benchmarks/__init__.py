"""Timings of netage beside its peers. Run ``python -m benchmarks --help``."""
