"""A result as charts, a page and terminal text. Nothing here computes a statistic."""
