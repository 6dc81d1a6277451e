"""What a page is made of. Sections produce these values and the template draws them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import ClassVar

from heldout.arrays import Record
from heldout.report.chart import Chart


@dataclass(frozen=True)
class Cell:
    """A table cell with more than text: a second line, a badge colour, a tiny histogram or footnote numbers."""

    text: str = ""
    below: str | None = None
    tone: str | None = None
    bars: Sequence[int] = ()
    footnotes: Sequence[int] = ()


@dataclass(frozen=True)
class Grid:
    """A table of text and `Cell`s. `numeric` holds the positions of the columns that align right."""

    block: ClassVar[str] = "grid"
    title: str
    head: Sequence[str]
    rows: Sequence[Sequence[object]]
    numeric: Sequence[int] = ()
    note: str | None = None
    folded: bool = False
    wide: bool = True
    footnotes: Sequence[str] = ()


@dataclass(frozen=True)
class Prose:
    """A paragraph, and optionally a command to copy."""

    block: ClassVar[str] = "prose"
    title: str
    sentences: Sequence[str]
    command: str | None = None


@dataclass(frozen=True)
class Explorer:
    """A threshold slider and a profit matrix. `data` goes to explorer.js; `charts` follow the controls."""

    block: ClassVar[str] = "explorer"
    name: str
    data: Record
    charts: Sequence[Chart]


Block = Chart | Grid | Prose | Explorer


@dataclass(frozen=True)
class Section:
    """A part of the page, with an entry in its menu."""

    key: str
    title: str
    intro: Sequence[str]
    blocks: Sequence[Block]

    def charts(self) -> list[Chart]:
        own = [block for block in self.blocks if isinstance(block, Chart)]
        return own + [chart for block in self.blocks if isinstance(block, Explorer) for chart in block.charts]


def section(key: str, title: str, intro: Iterable[str | None], blocks: Iterable[Block | None]) -> Section:
    """A section of those sentences and blocks that apply to this result."""
    return Section(key, title, [each for each in intro if each], [each for each in blocks if each])
