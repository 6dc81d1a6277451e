"""Metrics, curves, thresholds, intervals and paired tests, in NumPy alone."""
