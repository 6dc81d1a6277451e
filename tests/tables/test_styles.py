"""One random table, written in a random mix of styles, must always come back the same."""

import csv
import gzip
import io
import random
import unicodedata
from datetime import datetime, timedelta

import pytest

WORDS = ["서울", "Köln", "a, b", "c; d", 'say "hi"', "two\nlines", "None", "=sum"]
DATES = ["{:%Y-%m-%d}", "{:%d/%m/%Y}", "{0.month}/{0.day}/{0:%y}", "{:%d.%m.%Y}", "{:%d %b %Y}", "{:%Y%m%d}"]
DATES += ["{0.year}년 {0.month}월 {0.day}일", "{0.year}. {0.month}. {0.day}.", "{:%B %d, %Y}", "{:%Y-%m-%dT%H:%M:%SZ}"]


def make_table(rng):
    makers = {
        "금액 (원)": lambda: round(rng.uniform(-1e6, 1e6), 2),
        "count, all": lambda: rng.randrange(10 ** rng.randrange(1, 8)),
        "day": lambda: datetime(2020, 1, 1) + timedelta(rng.randrange(900)),
        "code": lambda: f"{rng.randrange(2000):05}",
        "word": lambda: rng.choice(WORDS),
        "ok?": lambda: rng.choice(["yes", "no"]),
    }
    names = ["share", *rng.sample(list(makers), rng.randint(1, len(makers)))]
    rng.shuffle(names)
    height = rng.choice([20, 50, 400])
    return {
        name: [
            rng.random() if name == "share" else None if rng.random() < 0.1 else makers[name]() for _ in range(height)
        ]
        for name in names
    }


def write_in_style(table, currency, rng):
    separator, pad, marker = rng.choice(",;\t|"), rng.choice(["", "", " "]), rng.choice(["", "NA", "n/a", "#N/A", "?"])
    point, group = rng.choice([(".", ""), (".", ","), (",", ""), (",", "."), (",", "\u00a0"), (".", "'")])
    date, unit = rng.choice(DATES), rng.choice(["{}", currency])

    def spell(name, value):
        if value is None:
            return marker
        if isinstance(value, datetime):
            return date.format(value)
        if isinstance(value, str):
            return value
        digits = f"{value:,}".translate({ord(","): group, ord("."): point})
        return unit.format(digits) if name == "금액 (원)" else digits

    rows = [list(table), *(list(map(spell, table, row)) for row in zip(*table.values(), strict=True))]
    end = rng.choice([[], [], [""]])
    rows = [[pad + cell + pad for cell in row] + end for row in rows]
    for _ in range(rng.choice([0, 0, 3])):
        rows.insert(rng.randint(1, len(rows)), rng.choice([[], [""] * len(rows[0])]))
    above = rng.choice(
        [[], [], [["Monthly report"]], [["Report"], []], [["Exported", "by hand"], ["Place", "Seoul"], []]]
    )
    if rng.random() < 0.5:
        above = [row + [""] * (len(rows[0]) - len(row)) for row in above]
    out = io.StringIO()
    quoting = rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    csv.writer(out, delimiter=separator, quoting=quoting, lineterminator="\n").writerows(above + rows)
    text = unicodedata.normalize(rng.choice(["NFC", "NFD"]), out.getvalue()).replace(
        "\n", rng.choice(["\n", "\r\n", "\r"])
    )
    data = text.encode(rng.choice(["utf-8", "utf-8-sig"]))
    return gzip.compress(data) if rng.random() < 0.2 else data


@pytest.mark.parametrize("seed", range(80))
def test_any_style_reads_the_same(read, small_blocks, seed):
    rng = random.Random(seed)
    table, currency = make_table(rng), rng.choice(["${}", "{} €", "{}원"])
    first = read(write_in_style(table, currency, rng))
    assert first.frame.to_dict(as_series=False) == table
    assert read(write_in_style(table, currency, rng), first.columns).frame.to_dict(as_series=False) == table
