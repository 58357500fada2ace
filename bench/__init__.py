"""Rowcall's benchmarks. docs/performance.md gives their method and figures."""
