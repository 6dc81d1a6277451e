"""One pass of a model over new rows: predictions a batch at a time, and what the rows looked like."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from functools import cached_property
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import polars as pl

from heldout.arrays import Record
from heldout.checks.drift import UNSEEN, compare_summary, unseen_findings
from heldout.checks.drift.summary import count_cells
from heldout.errors import InputError
from heldout.features.encoder import Unseen
from heldout.findings import worst_first
from heldout.messages import listing
from heldout.models.fitted import Fitted
from heldout.options.predicting import ModelOptions
from heldout.tables.reading import read_batches
from heldout.tables.table import Column, Table
from heldout.tables.writing import csv_bytes
from heldout.workflows.outputs import replacing
from heldout.workflows.progress import progress

NOT_CSV = (".parquet", ".xlsx", ".xls", ".gz", ".zip", ".json", ".heldout")


class Predicting:
    """Go through `batches`, `write` or `save` once, then read `record`."""

    def __init__(self, fitted: Fitted, source: Any, options: ModelOptions) -> None:
        self.fitted, self.source, self.options = fitted, source, options
        self.rows, self.unseen = 0, Counter[str]()
        self.examples: dict[str, str] = {}
        self.counts = [np.zeros_like(each["counts"]) for each in fitted.summary]
        self.last = Table(pl.DataFrame(), (), "")

    def batches(self) -> Iterator[pl.DataFrame]:
        fitted = self.fitted
        for batch in read_batches(self.source, self.options, [*fitted.features, *fitted.identifiers]):
            require_columns(batch, fitted.features)
            frame, self.last = batch.frame, batch
            self.rows += frame.height
            for name, unseen in fitted.encoder.unseen(frame).items():
                self.unseen[name] += unseen.count
                self.examples.setdefault(name, unseen.example)
            for summary, counts in zip(fitted.summary, self.counts, strict=True):
                counts += count_cells(summary, frame[summary["name"]])
            yield fitted.table(frame, fitted.score(frame), self.options.interval)

    def write(self, file: BinaryIO) -> None:
        for index, predictions in enumerate(self.batches()):
            file.write(csv_bytes(predictions, header=index == 0))

    def save(self, out: Path, model_path: Path | None) -> None:
        """Write to a file that takes the place of `out` only once it is complete."""
        for role, path in (("the table to predict", self.source), ("the model", model_path)):
            if isinstance(path, str | os.PathLike) and Path(path).is_file() and out.is_file() and out.samefile(path):
                raise InputError(f"--out {out} is {role}, and the predictions would replace it. Name another file.")
        if out.suffix.lower() in NOT_CSV or out.is_dir():
            raise InputError(f"Predictions are written as CSV, so --out cannot be {out}. Name a file such as new.csv.")
        progress("Predicting")
        with replacing(out) as file:
            self.write(file)

    @cached_property
    def record(self) -> Record:
        drift, findings = compare_summary(self.fitted.summary, self.counts)
        unseen = {name: Unseen(count, self.rows, self.examples[name]) for name, count in self.unseen.items()}
        return {
            "format": 1,
            "model": self.fitted.name,
            "rows": {"read": self.rows},
            "out": self.options.out and str(self.options.out),
            "unseen": dict(self.unseen),
            "drift": drift,
            "reading": self.last.reading,
            "findings": worst_first([*self.last.findings, *unseen_findings(unseen), *findings]),
        }

    def warnings(self) -> list[str]:
        """Even one unseen value is told, since someone may act on that very row."""
        told = (each for each in self.record["findings"] if each["severity"] != "info" or each["code"] == UNSEEN.code)
        return [f"{each['message']} {each['remedy']}" for each in told]


def require_columns(table: Table, columns: Sequence[Column]) -> None:
    """Name every column of the model that the table lacks."""
    present = set(table.frame.columns)
    absent = [each.name for each in columns if each.name not in present]
    if len(absent) > 1:
        raise InputError(
            f"{table.name} lacks {len(absent):,} columns that the model needs: {listing(absent, 30)}. "
            "Add them, blank if their values are not known."
        )
    if absent:
        others = present - {each.name for each in columns}
        close = get_close_matches(absent[0], others, 1)
        raise InputError(
            f'{table.name} has no column "{absent[0]}", which the model needs. '
            + (f'If "{close[0]}" is that column, rename it.' if close else "Add it, blank if its values are not known.")
        )
