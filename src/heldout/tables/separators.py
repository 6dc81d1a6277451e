"""Find the character between the cells of a text file."""

import csv
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from heldout.errors import InputError
from heldout.tables.cells import kind_of

# A file of one column is split at a character that no text holds.
NO_SEPARATOR = "\x1f"
# On a tie the comma loses, since it also turns up inside numbers.
_CANDIDATES = ("\t", ";", "|", ",")
_NAMED = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}


def split_rows(lines: Iterable[str], separator: str, strict: bool = False) -> Iterator[list[str]]:
    if separator == " ":
        lines = (line.strip(" \n") + "\n" for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def given_separator(option: str) -> str:
    separator = _NAMED.get(option.lower(), option)
    if len(separator) != 1 or not separator.isascii() or separator in '"\r\n':
        raise InputError(f'--separator takes one character, such as ";", or the word tab or space, not "{option}".')
    return separator


def find_separator(lines: Sequence[str], no_header: bool) -> str:
    """The separator that gives the most rows the same number of cells."""
    text = "".join(lines)
    claims = {each: claim for each in _CANDIDATES if each in text and (claim := _claim(lines, each))}
    filled = [line.strip() for line in lines if line.strip()]
    if not claims:
        return " " if filled and _is_aligned(filled) else NO_SEPARATOR
    best = max(claims, key=claims.__getitem__)
    # One name above 1,5 and 2,25 is a column of decimal commas.
    if best == "," and not no_header and "," not in filled[0] and all(kind_of(line) != "word" for line in filled[1:]):
        return NO_SEPARATOR
    return best


def _is_aligned(lines: Sequence[str]) -> bool:
    """Whether spaces separate the cells: every line has as many words, and several of them are numbers."""
    rows = [line.split() for line in lines[-10:]]
    numbers = sum(kind_of(word) == "number" for row in rows for word in row[:20])
    return {len(row) for row in rows} == {len(lines[0].split())} and len(rows[0]) > 1 and numbers > len(rows)


def _claim(lines: Sequence[str], separator: str) -> tuple[int, int] | None:
    """How many rows share a number of cells, and how early they start. None where the separator is only text."""
    try:
        lengths = [len(row) for row in split_rows(lines, separator) if "".join(row).strip()]
    except csv.Error:
        return None  # with the wrong separator, a wide row is one overlong cell
    split = Counter(length for length in lengths if length > 1)
    if not split:
        return None
    width, rows = split.most_common(1)[0]
    start = lengths.index(width)
    return (rows, -start) if lengths[0] > 1 or (rows > 1 and rows > 0.8 * (len(lengths) - start)) else None
