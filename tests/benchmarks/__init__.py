"""asv benchmarks. For every figure, lower is better. See docs/performance.md."""
