"""What a single cell looks like, and the words that stand for a missing value."""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass, field
from typing import Literal

import polars as pl

from heldout.tables.table import PADDING, Column, tidy

# All in lower case. No label is spelt like these.
ALWAYS_MISSING = frozenset(
    {"", "n/a", "n.a.", "nan", "null", "(null)", "<null>", "<na>", "\\n", "#n/a", "#na", "#n/a n/a"}
    | {"#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!", "#spill!", "#calc!", "#error!", "#getting_data"}
)
# Missing among labels too, unless the other labels show that they belong.
MISSING_SIGNS = frozenset({"?", "-", "--", ".", "–", "—"})
# Missing among numbers and dates.
MISSING = (
    ALWAYS_MISSING
    | MISSING_SIGNS
    | {"na", "nat", "none", "nil", "missing", "unknown", "not available", "..", "...", "---"}
    | {"없음", "결측", "미상", "불명", "모름", "무응답", "해당없음"}
)
FALSE_WORDS = frozenset({"false", "no", "n", "f", "0", "0.0", "아니오", "아니요"})
TRUE_WORDS = frozenset({"true", "yes", "y", "t", "1", "1.0", "예", "네"})

CURRENCY = r"(?:(?:US|[ACR])?\$|[€£¥₩₹₽₺₫฿\\]|USD|EUR|GBP|JPY|KRW|CHF)"
UNITS = frozenset(
    {"%", "‰", "°", "°c", "°f", "mg", "g", "kg", "lb", "lbs", "oz", "mm", "cm", "m", "km", "ft", "in", "mi", "ml", "l"}
    | {
        "L",
        "m2",
        "cc",
        "km/h",
        "m/s",
        "mph",
        "mmhg",
        "bpm",
        "kcal",
        "kw",
        "kwh",
        "hp",
        "kb",
        "mb",
        "gb",
        "ms",
        "sec",
        "min",
    }
    | {"h", "hours", "days", "weeks", "months", "years", "yrs"}
    | {"원", "천원", "만원", "억원", "세", "살", "명", "개", "건", "회", "점", "평", "년", "개월", "시간", "분", "초"}
)
MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")

Kind = Literal["missing", "number", "measure", "date", "word"]
_DIGITS = r"[.,]?\d(?:[\d.,'’\s]*\d)?\.?(?:[eE][-+]?\d+)?"
_KINDS: tuple[tuple[Kind, re.Pattern[str]], ...] = (
    ("date", re.compile(r"\d{1,4}\s*[-/.년年]\s*\d\d?\s*[-/.월月]\s*\d{1,4}(?!\d).*|\d{4}[-/]\d\d?|\d\d?/\d{4}")),
    ("date", re.compile(rf"(?i)\d+\s*년\s*\d+\s*월|\d{{8}}[t ]\d\d.*|(.*[\W\d])?({'|'.join(MONTHS)})[a-z]*\W*\d\d?.*")),
    ("number", re.compile(rf"[-+−(]?{_DIGITS}[-)]?|[-+]?(?i:inf|infinity)")),
    ("measure", re.compile(rf"'?[-+−(]?{CURRENCY}?\s*[-−]?{_DIGITS}\s*(?:[^\d\s]{{1,8}}2?)?")),
)
_SAMPLE = 64


@dataclass(frozen=True)
class Parsed:
    """A typed column, and the cells that are worth a word, counted by what became of them.

    `doubt` is a cell that the column alone cannot settle, such as 1,234 or 03/04/2020.
    """

    values: pl.Series
    column: Column
    seen: dict[str, Counter[str]] = field(default_factory=dict)
    doubt: str = ""


def kind_of(cell: str) -> Kind:
    """A quick guess, good enough to find the header and to choose which parser to try."""
    cell = unicodedata.normalize("NFKC", cell).strip(PADDING)
    if cell.lower() in MISSING:
        return "missing"
    return next((kind for kind, pattern in _KINDS if len(cell) < 60 and pattern.fullmatch(cell)), "word")


def sample(cells: pl.Series) -> list[str]:
    """A few cells from all over the column."""
    present = cells.drop_nulls() if cells.has_nulls() else cells
    return (present.gather_every(len(present) // _SAMPLE) if len(present) > 2 * _SAMPLE else present).to_list()


def may_hold(cells: pl.Series, *kinds: Kind) -> bool:
    """False where a sample shows that parsing the whole column as one of `kinds` would be wasted."""
    if any(cell and kind_of(cell) in kinds for cell in cells.head(1).to_list()):
        return True
    found: Counter[Kind] = Counter()
    for cell, count in Counter(sample(cells)).items():
        found[kind_of(cell)] += count
    return 4 * sum(found[kind] for kind in kinds) >= found.total() - found["missing"]


def tally(cells: pl.Series) -> Counter[str]:
    """How often each cell occurs, in order of first appearance."""
    return Counter(cells.drop_nulls().cast(pl.String).to_list())


def unread(cells: pl.Series, values: pl.Series) -> dict[str, Counter[str]]:
    """The cells that gave no value: markers of a missing one, and strays."""
    seen: dict[str, Counter[str]] = {"missing": Counter(), "stray": Counter()}
    if values.null_count() > cells.null_count():
        for cell, count in tally(cells.filter(values.is_null())).items():
            if text := tidy(cell):
                seen["missing" if text.lower() in MISSING else "stray"][text] += count
    return seen


def few(strays: int, readable: int) -> bool:
    """Whether so many unreadable cells are slips, and no sign that the column holds something else."""
    cells = strays + readable
    return strays <= max(cells / 20, min(3, cells / 4))


def blank(cells: pl.Series) -> pl.Series:
    """Which cells hold nothing."""
    if cells.dtype != pl.String:
        return cells.is_null()
    return (cells.str.strip_chars_start(PADDING) == "").fill_null(True)
