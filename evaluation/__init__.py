"""Measures, baselines, sweeps and reports."""
