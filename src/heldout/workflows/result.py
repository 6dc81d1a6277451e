"""What a command gives back: its figures as plain data, its report and its charts."""

import json
import math
import os
from collections.abc import Callable, Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from heldout.arrays import Record
from heldout.workflows.outputs import REPORT_FILES, publish

if TYPE_CHECKING:
    from heldout.report.charts import Chart


class Result:
    """The result of `score`, `explore` or `drift`, and the base of `Study`. A notebook shows its report.

    `content` is what result.json holds, with its sentences still translatable. `details` gives what only the charts
    need, and is not called until they are.
    """

    def __init__(self, kind: str, content: Record, details: Callable[[], Record], language: str = "en") -> None:
        self.kind, self.content, self.language = kind, content, language
        self._details = details

    @cached_property
    def details(self) -> Record:
        return self._details()

    @property
    def findings(self) -> list[Record]:
        """What to know before trusting the result, worst first."""
        return _plain(self.content["findings"])

    @cached_property
    def charts(self) -> "dict[str, Chart]":
        """The report's charts by name."""
        from heldout.report.charts import charts_of

        return charts_of(self.kind, self.content, self.details, self.language)

    def to_dict(self) -> Record:
        """A copy of the result in JSON's own types, with None for what is not a finite number."""
        return _plain(self.content)

    def to_json(self) -> str:
        """The text of result.json."""
        return json.dumps(self.to_dict(), indent=2, ensure_ascii=False, allow_nan=False) + "\n"

    def to_html(self) -> str:
        """The report as one page that works offline."""
        from heldout.report.page import render_page

        return render_page(self.kind, self.content, self.details, self.language)

    def files(self) -> dict[str, bytes]:
        """What `save` writes, by file name."""
        # A file name that is not valid UTF-8 reaches Python with lone surrogates.
        texts = zip(REPORT_FILES, (self.to_html(), self.to_json()), strict=True)
        return {name: text.encode(errors="replace") for name, text in texts}

    def save(self, out: str | os.PathLike[str]) -> None:
        """Write the files to the folder `out`, in place of an earlier result there."""
        publish(Path(out), self.files())

    def __repr__(self) -> str:
        return f"<heldout {self.kind} result: see .to_dict(), .findings, .charts and .save(folder)>"

    def _repr_html_(self) -> str:
        from heldout.report.page import notebook_frame

        return notebook_frame(self.to_html())


def _plain(value: Any) -> Any:
    match value:
        case np.ndarray() | np.generic():
            return _plain(value.tolist())
        case None | int():
            return value
        case float():
            return value if math.isfinite(value) else None
        case Mapping():
            return {str(key): _plain(each) for key, each in value.items()}
        case list() | tuple():
            return [_plain(each) for each in value]
    return str(value)  # messages, and dates or paths that a user's own values bring in
