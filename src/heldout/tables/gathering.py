"""Collect a source's pieces into typed columns, and settle what single columns leave in doubt.

Text takes several times the memory of the numbers it spells, so each piece becomes numbers at once where it can. The
rare column that turns out otherwise further down is fetched again.
"""

from collections import Counter
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import polars as pl

from heldout.errors import InputError
from heldout.messages import listing
from heldout.tables.cells import Parsed
from heldout.tables.columns import Style, as_numbers, joined, settled, typed
from heldout.tables.source import Source
from heldout.tables.table import Column

Wanted = Mapping[int, Column | None]
_CELLS_FETCHED_AGAIN = 10_000_000
_ROWS_WORTH_THREADS = 20_000
_FEWEST_TO_REFUSE = 5
_EXAMPLES = {"dmy": "%d/%m/%Y", "mdy": "%m/%d/%Y", "ymd": "%y/%m/%d"}


def gather(source: Source, wanted: Wanted, names: list[str], style: Style) -> dict[int, Parsed]:
    """The columns at the positions in `wanted`, each read by its stored format if it has one."""
    columns, height = _first_pass(source, wanted, style)
    columns |= _again(source, {at: wanted[at] for at in wanted if at not in columns}, style, height)
    for kind, attribute in (("number", "decimal"), ("date", "date_order")):
        ways: dict[str, dict[int, Column | None]] = {}
        shown = _shown(columns, wanted, attribute)
        for at, parsed in columns.items():
            if parsed.column.type == kind and parsed.doubt:
                way = shown or _assumed(source, names[at], parsed, wanted[at])
                if way and way != getattr(parsed.column, attribute):
                    ways.setdefault(way, {})[at] = wanted[at]
                seen = {} if way else {"assumed": Counter([parsed.doubt])}
                columns[at] = replace(parsed, seen=parsed.seen | seen, doubt="")
        for way, again in ways.items():
            told = replace(style, decimal=way) if kind == "number" else replace(style, date_order=way)
            columns |= _again(source, again, told, height)
    return {at: _checked(source, names[at], columns[at], wanted[at]) for at in wanted}


def _first_pass(source: Source, wanted: Wanted, style: Style) -> tuple[dict[int, Parsed], int]:
    numbers: dict[int, list[Parsed]] = {at: [] for at in wanted}
    texts: dict[int, list[pl.Series]] = {}
    height = 0
    for piece in source.fetch(list(wanted)):
        for at, cells in zip(wanted, piece, strict=True):
            if at in numbers and (parsed := as_numbers(cells, wanted[at], style)):
                numbers[at].append(parsed)
            elif numbers.pop(at, None) == [] or at in texts:
                texts.setdefault(at, []).append(cells)
        height += len(piece[0]) if piece else 0
    positions = list(texts)
    with ThreadPoolExecutor(pl.thread_pool_size() if height > _ROWS_WORTH_THREADS else 1) as pool:
        results = pool.map(lambda at: typed(pl.concat(texts.pop(at)), wanted[at], style), positions)
        columns = dict(zip(positions, results, strict=True))
    for at in list(numbers):
        if (whole := joined(numbers.pop(at))) and (parsed := settled(whole, wanted[at], style)):
            columns[at] = parsed
    return columns, height


def _again(source: Source, wanted: Wanted, style: Style, height: int) -> Iterator[tuple[int, Parsed]]:
    positions, step = list(wanted), max(1, _CELLS_FETCHED_AGAIN // max(height, 1))
    for start in range(0, len(positions), step):
        group = positions[start : start + step]
        for at, parts in zip(group, zip(*source.fetch(group), strict=True), strict=True):
            yield at, typed(pl.concat(parts, rechunk=True), wanted[at], style)


def _shown(columns: dict[int, Parsed], wanted: Wanted, attribute: str) -> str:
    """The decimal mark or date order that the file's other columns agree on.

    Beside stored formats, only a departure from them says anything new.
    """
    sure = {at: getattr(parsed.column, attribute) for at, parsed in columns.items() if not parsed.doubt}
    if any(getattr(known, attribute, "") for known in wanted.values()):
        sure = {at: way for at, way in sure.items() if getattr(wanted[at], attribute, "") not in ("", way)}
    ways = set(sure.values()) - {""}
    return ways.pop() if len(ways) == 1 else ""


def _assumed(source: Source, name: str, parsed: Parsed, known: Column | None) -> str:
    """How to read a doubtful column that nothing in its file settles. Empty for a guess that must be reported."""
    place = f'In column "{name}" of {source.name}'
    if parsed.column.type == "date":
        raise InputError(
            f'{place}, day and month cannot be told apart: "{parsed.doubt}" can be read in more than one way. '
            f"Say how dates are written, such as --date-format {' or '.join(_EXAMPLES.values())}."
        )
    sign = "," if "," in parsed.doubt else "."
    if known and known.decimal and (known.decimal == sign or known.grouped):
        return known.decimal
    # Semicolons separate cells where the comma is taken for decimals.
    semicolons = source.reading.get("separator") == ";"
    if sign == "," and semicolons:
        raise InputError(
            f'{place}, the comma in "{parsed.doubt}" may mark decimals or thousands. '
            'Give --decimal "," if it marks decimals, or --decimal "." if it marks thousands.'
        )
    return "" if sign == "," or semicolons else "."


def _checked(source: Source, name: str, parsed: Parsed, known: Column | None) -> Parsed:
    """Refuse a column that its stored format would lose, and note one that is written another way."""
    if not known:
        return parsed
    strays = parsed.seen.get("stray", Counter())
    if strays.total() >= _FEWEST_TO_REFUSE and strays.total() > parsed.values.count():
        expected = {"number": f"numbers in {known.unit}" if known.unit else "numbers", "date": "dates"}
        option = ", or give --date-format" if known.type == "date" else ""
        raise InputError(
            f'Column "{name}" of {source.name} should hold {expected.get(known.type, "true or false")}, as it did in '
            f"the first table, but it holds {listing(list(strays)[:3])}. Write it the same way{option}."
        )
    found = parsed.column
    pairs = ((known.decimal, found.decimal), (known.date_order, found.date_order))
    changed = Counter(new for old, new in pairs if old and new and old != new)
    # 12 or 0.12? A spreadsheet shows the sign and stores the fraction.
    bare = known.unit == "%" and not found.unit and parsed.values.count()
    return replace(parsed, seen=parsed.seen | {"rewritten": changed, "bare": Counter(["%"] if bare else [])})
