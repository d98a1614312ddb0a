"""Tools that read clgauge and Google Benchmark result files."""
