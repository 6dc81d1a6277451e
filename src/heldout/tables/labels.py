"""Columns of words: categories, booleans and free text."""

import re
import unicodedata
from collections import Counter
from dataclasses import replace

import polars as pl

from heldout.tables.cells import ALWAYS_MISSING, FALSE_WORDS, MISSING_SIGNS, TRUE_WORDS, Parsed, tally
from heldout.tables.table import PADDING, Column
from heldout.tables.writing import unescaped

# Spellings are compared, and labels stored, up to this many levels.
_MOST_LABELS = 200
_FEW_LEVELS = 20
# Shorter labels, such as AA and Aa, differ by case on purpose.
_SHORTEST_CASELESS = 3
# Word processors curl quotation marks and lengthen dashes.
_TYPED_PUNCTUATION = str.maketrans("\u2018’“”–—", "''\"\"--")
_LONGEST_MARKER = max(map(len, ALWAYS_MISSING))


def infer_labels(cells: pl.Series, escaped: bool) -> Parsed:
    """Type a column that holds neither numbers nor dates."""
    levels = _levels(cells, escaped)
    short = _counted(_short(levels))
    words = _counted(levels) if len(levels) <= 5 * _MOST_LABELS else short
    kept = _kept_markers(words)
    missing = Counter({word: count for word, count in short.items() if _is_marker(word) and word not in kept})
    if {word.lower() for word in words - missing} == {"false", "true", "none"}:
        missing.update({word: count for word, count in words.items() if word.lower() == "none"})
    distinct = len(words if words is not short else levels) - len(missing)
    words -= missing
    column = Column("", "category", kept=kept)
    respelt: dict[str, str] = {}
    if distinct > _FEW_LEVELS and 2 * distinct > cells.count() - missing.total():
        column = replace(column, type="text")
    elif distinct <= _MOST_LABELS:
        column, respelt = _vocabulary(column, words)
    seen = {"kept": Counter({word: words[word] for word in kept}), "alike": _alike(column.labels, words)}
    return _relabelled(cells, levels, column, missing, respelt, seen)


def read_labels(cells: pl.Series, known: Column, escaped: bool) -> Parsed:
    """Read labels in the spelling of the table that `known` came from. New labels stay as they are."""
    levels = _levels(cells, escaped)
    words = _counted(levels if known.labels or known.width or known.type == "boolean" else _short(levels))
    missing = Counter({word: count for word, count in words.items() if _is_marker(word) and word not in known.kept})
    if known.type == "boolean":
        sides = known.labels or ("false", "true")
        missing.update(
            {word: count for word, count in words.items() if word.lower() == "none" and sides[1].lower() == "true"}
        )
        respelt = {word: sides[side] for word in words if (side := _side(word)) is not None}
    else:
        stored = {_key(label): label for label in known.labels} | {_key(old): new for old, new in known.spellings}
        padded = {word: _key(word).zfill(known.width) for word in words if known.width and _key(word).isdecimal()}
        respelt = {word: stored[_key(word)] for word in words if _key(word) in stored} | padded
    parsed = _relabelled(cells, levels, known, missing, respelt, {})
    if known.type != "boolean" or known.labels:
        return parsed
    values = parsed.values.replace_strict({"false": False, "true": True}, default=None, return_dtype=pl.Boolean)
    return Parsed(values, known, {"missing": missing, "stray": tally(parsed.values.filter(values.is_null()))})


def _levels(cells: pl.Series, escaped: bool) -> pl.DataFrame:
    """Each distinct cell with its count and its tidied word."""
    levels = cells.drop_nulls().alias("cell").value_counts()
    word = levels["cell"]
    if word.str.contains(r"^[ ']| $|[^ -~]").any():
        word = word.str.strip_chars(PADDING)
        word = unescaped(word).str.strip_chars(PADDING) if escaped else word
        word = word.str.normalize("NFC").str.replace_many(["\u00a0", "\r\n"], [" ", "\n"])
    return levels.hstack([word.alias("word")])


def _short(levels: pl.DataFrame) -> pl.DataFrame:
    """The levels that could be markers, without a Python loop over a million identifiers."""
    if len(levels) <= _MOST_LABELS:
        return levels
    word = levels["word"]
    return levels.filter((word.str.len_bytes() <= _LONGEST_MARKER) & word.str.contains(r"^[^0-9]*$|^#"))


def _counted(levels: pl.DataFrame) -> Counter[str]:
    words: Counter[str] = Counter()
    for word, count in sorted(zip(levels["word"].to_list(), levels["count"].to_list(), strict=True)):
        words[word] += count
    return words


def _is_marker(word: str) -> bool:
    # Nan is a name and Na is sodium.
    return word == "NA" or word in MISSING_SIGNS or (word.lower() in ALWAYS_MISSING and word != "Nan")


def _kept_markers(words: Counter[str]) -> tuple[str, ...]:
    """Markers that are labels here: NA beside EU and APAC, or a minus beside a plus."""
    others = [word for word in words if not _is_marker(word)]
    codes = sum(bool(re.fullmatch("[A-Z]{2,5}", word)) and _side(word) is None for word in others)
    kept = {"NA"} if 2 * codes > len(others) or ("NA" in words and {"EU", "SA"} & set(others)) else set()
    if any(word.startswith("+") and not word.strip("+-/") for word in others):
        kept |= {"-", "--"}
    return tuple(sorted(kept & words.keys()))


def _side(word: str) -> int | None:
    word = unicodedata.normalize("NFKC", word).lower()
    return 1 if word in TRUE_WORDS else 0 if word in FALSE_WORDS else None


def _key(word: str) -> str:
    """What two spellings of one label have in common."""
    word = " ".join(unicodedata.normalize("NFKC", word).translate(_TYPED_PUNCTUATION).split())
    word = word.removesuffix(".0") if word[:-2].isdecimal() else word
    return word.casefold() if len(word) >= _SHORTEST_CASELESS else word


def _vocabulary(column: Column, words: Counter[str]) -> tuple[Column, dict[str, str]]:
    """The column's labels, each in its commonest spelling, and what each word becomes."""
    sides = {word: _side(word.removesuffix(".")) for word in words}
    letters = {word.lower() for word in words}
    is_boolean = set(sides.values()) == {0, 1} and not (letters & {"t", "f"} and letters & {"y", "n"})
    keys = {word: str(sides[word]) if is_boolean else _key(word.removesuffix(".") or word) for word in words}
    commonest: dict[str, str] = {}
    for word, _ in words.most_common():
        commonest.setdefault(keys[word], word)
    respelt = {word: commonest[keys[word]] for word in words}
    if is_boolean:
        return replace(column, type="boolean", labels=(commonest["0"], commonest["1"])), respelt
    spellings = tuple((old, new) for old, new in respelt.items() if _key(old) != _key(new))
    return replace(column, labels=tuple(sorted(commonest.values())), spellings=spellings), respelt


def _alike(labels: tuple[str, ...], words: Counter[str]) -> Counter[str]:
    folded = Counter(label.casefold() for label in labels)
    return Counter({label: words[label] for label in labels if folded[label.casefold()] > 1})


def _relabelled(
    cells: pl.Series,
    levels: pl.DataFrame,
    column: Column,
    missing: Counter[str],
    respelt: dict[str, str],
    seen: dict[str, Counter[str]],
) -> Parsed:
    """Put each cell's final label in its place. Clean columns are handed back untouched."""
    respelt = {old: new for old, new in respelt.items() if old != new}
    changes: dict[str, str | None] = {**respelt, **dict.fromkeys(missing)}
    final = levels["word"].replace(changes) if changes else levels["word"]
    if not final.equals(levels["cell"]):
        cells = cells.replace_strict(levels["cell"], final, default=None, return_dtype=pl.String)
    merged = _counted(levels.filter(levels["word"].is_in(list(respelt)))) if respelt else Counter()
    markers = Counter({word: count for word, count in missing.items() if word})
    return Parsed(cells, column, {**seen, "missing": markers, "respelt": merged})
