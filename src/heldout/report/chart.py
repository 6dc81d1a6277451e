"""One chart: a Vega-Lite specification, the rows it draws and the sentence under it."""

import math
import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from heldout.arrays import Record
from heldout.errors import InputError
from heldout.messages import translate
from heldout.report.bundle import VEGA_LITE
from heldout.report.drawing import THEME

if TYPE_CHECKING:
    import altair
    import polars as pl


@dataclass(frozen=True, repr=False)
class Chart:
    """A chart of a report. `fields` gives the heading of each column of `rows` that a reader may want to see."""

    block: ClassVar[str] = "chart"
    name: str
    title: str
    caption: str
    fields: Mapping[str, str]
    rows: list[Record]
    drawing: Record
    wide: bool = False

    def __repr__(self) -> str:
        return f"Chart({self.name!r}: {self.caption})"

    def _repr_svg_(self) -> str:
        import vl_convert

        return vl_convert.vegalite_to_svg(self.to_dict(), vl_version=VEGA_LITE)

    @property
    def data(self) -> "pl.DataFrame":
        """The rows behind the chart."""
        import polars as pl

        return pl.DataFrame(self.rows, infer_schema_length=None, strict=False)

    def to_dict(self) -> Record:
        """The chart as a Vega-Lite specification that stands alone."""
        size = {} if "concat" in self.drawing else {"width": 720 if self.wide else 440, "height": 280}
        return {"title": self.title, "config": THEME, "data": {"values": self.rows}, **size, **self.drawing}

    def altair(self) -> "altair.TopLevelMixin":
        """The chart as an Altair object, to restyle or combine."""
        import altair

        return altair.Chart.from_dict(self.to_dict())

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the chart as PNG or SVG, by the ending of `path`."""
        import vl_convert

        file = Path(path)
        if file.suffix.lower() == ".svg":
            picture = self._repr_svg_().encode()
        elif file.suffix.lower() == ".png":
            picture = vl_convert.vegalite_to_png(self.to_dict(), vl_version=VEGA_LITE, scale=2)
        else:
            raise InputError(f'Cannot save a chart as "{file.name}". End the name with .png or .svg.')
        try:
            file.write_bytes(picture)
        except OSError as error:
            raise InputError(f"Cannot write {file}: {error.strerror}. Choose another path.") from None

    def spoken(self, language: str) -> "Chart":
        """The same chart in `language`."""
        return Chart(**plain(vars(self), language))


def plain(value: Any, language: str) -> Any:
    """Nested data as strict JSON allows it, with every message translated."""
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, str):
        return str(translate(value, language))
    if isinstance(value, dict):
        return {key: plain(each, language) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [plain(each, language) for each in value]
    return value
