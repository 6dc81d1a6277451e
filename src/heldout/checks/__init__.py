"""Checks that turn data and results into findings."""
