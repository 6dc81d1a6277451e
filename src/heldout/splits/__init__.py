"""Splits as data: from the roles of the columns to row numbers."""

from heldout.splits.design import Design, make_splits
from heldout.splits.layout import Layout, Split
from heldout.splits.splitter import Splitter

__all__ = ["Design", "Layout", "Split", "Splitter", "make_splits"]
