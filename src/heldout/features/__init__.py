"""Typed columns to a matrix that a model can fit: learned on training rows, replayed unchanged on all others."""
