"""A Korean report shows no English. The tables here are all Korean, so any English word is ours."""

import html
import io
import json
import re
from datetime import datetime, timedelta
from functools import cache

import numpy as np
import pytest
from rich.console import Console

import heldout
from heldout.messages import catalogue
from heldout.models.families import FAMILIES
from heldout.report.sections.models import SETTINGS
from heldout.report.terminal import print_summary

ROWS = 400
QUICK = {"effort": "quick", "jobs": 1, "model": ["ridge", "tree"], "language": "ko"}
WORD = re.compile(r"[A-Za-z]{2,}")
# An option, with its value unless that is the user's own, and a command.
TYPED = re.compile(r"--[a-z-]+( [a-z]+)?|heldout( [a-z]+)?|result\.json")
# What Vega-Lite draws as text, as against its own vocabulary.
DRAWN = {"title", "text", "domain", "datum"}


def table(seed=0, shift=0.0):
    """A table with faults enough for many findings."""
    rng = np.random.default_rng(seed)
    size, age, noise = rng.normal(size=(3, ROWS))
    return {
        "고객": [f"고객{row:05}" for row in range(ROWS)],
        "국가": ["한국"] * ROWS,
        "크기": size + shift,
        "나이": np.where(rng.random(ROWS) < 0.1, np.nan, age),
        "지역": rng.choice(["서울", "부산", "대구" if shift else "광주"], ROWS),
        "이탈": np.where(size + age + noise > 1.5, "해지", "유지"),
        "등급": np.array(["하", "중", "상"])[np.digitize(age + noise / 2, [-0.5, 0.5])],
        "금액": 10 + size**2 + rng.normal(size=ROWS) / 2,
    }


def dated():
    days = [datetime(2024, 1, 1) + timedelta(days=row) for row in range(ROWS)]
    return {**table(), "날짜": days, "수요": np.random.default_rng(1).normal(size=ROWS).cumsum()}


def scored():
    rows = table()
    return {**rows, "갑": 1 / (1 + np.exp(1 - rows["크기"])), "을": rows["금액"], "추정": np.roll(rows["등급"], 1)}


MAKERS = {
    "binary": lambda: heldout.run(table(), "이탈", slice=["지역", "나이"], require="recall>=0.99", **QUICK),
    "untested": lambda: heldout.run(table(), "이탈", test_size=0, validation="nested", folds=3, **QUICK),
    "multiclass": lambda: heldout.run(table(), "등급", drop="이탈", **{**QUICK, "model": "boosting"}),
    "regression": lambda: heldout.run(
        table(), "금액", feature="크기", **{**QUICK, "model": ["polynomial", "piecewise"]}
    ),
    "leaking": lambda: heldout.run({**table(), "세액": table()["금액"] / 10}, "금액", **QUICK),
    "timed": lambda: heldout.run(dated(), "수요", **QUICK),
    "score": lambda: heldout.score(
        scored(), truth="이탈", score=["갑", "을"], profit="tp=4,fp=-1,fn=-2,tn=0", slice="지역", language="ko"
    ),
    "score_classes": lambda: heldout.score(scored(), truth="등급", predicted="추정", language="ko"),
    "score_numbers": lambda: heldout.score(scored(), truth="크기", predicted="갑", language="ko"),
    "explore": lambda: heldout.explore(dated(), target="이탈", language="ko"),
    "drift": lambda: heldout.drift(table(), {**table(1, shift=1), "신규": np.arange(ROWS)}, language="ko"),
}


@cache
def result(name):
    return MAKERS[name]()


def english_in(text, content):
    """The words that are neither typed by users nor kept in Korean prose, such as AUC or Wilson."""
    origin = content["provenance"]
    names = [*origin["versions"], *(row[key] for row in content.get("leaderboard", ()) for key in ("name", "family"))]
    names += [each["requirement"] for each in content.get("requirements", ())]
    kept = TYPED.sub("", re.sub(r"\{[^}]*\}", " ", " ".join(catalogue("ko").values())))
    allowed = set(WORD.findall(" ".join([kept, *names, *origin["versions"].values()])))
    lines = TYPED.sub("", text.replace(origin["data_hash"], "")).splitlines()
    return sorted({line.strip() for line in lines if set(WORD.findall(line)) - allowed})


def strings(value, drawn=True):
    if isinstance(value, dict):
        for key, each in value.items():
            yield from strings(each, key in DRAWN)
    elif isinstance(value, list):
        for each in value:
            yield from strings(each, drawn)
    elif isinstance(value, str) and drawn:
        yield value


def texts_of(page):
    """What the page shows at once, and what its script draws."""
    markup, rest = page.split('<script type="application/json" id="payload">')
    markup = re.sub(r"<(style|code)>.*?</\1>", "", markup, flags=re.DOTALL)
    yield html.unescape(re.sub(r"<[^>]*>", "\n", markup))
    yield from map(html.unescape, re.findall(r'aria-label="([^"]*)"', markup))
    data = json.loads(rest[: rest.index("</script>")])
    yield from data["labels"].values()
    for chart in data["charts"].values():
        yield from strings(
            [*chart["fields"].values(), *(row.get(key) for row in chart["rows"] for key in chart["fields"])]
        )
        yield from strings(chart["drawing"])
    for explorer in data["explorers"].values():
        yield from strings(explorer["presets"])


@pytest.mark.parametrize("name", MAKERS)
def test_the_page_shows_no_english(name):
    made = result(name)
    assert english_in("\n".join(texts_of(made.to_html())), made.content) == []


@pytest.mark.parametrize("name", MAKERS)
def test_the_summary_shows_no_english(name):
    made, console = result(name), Console(file=io.StringIO(), width=1000)
    print_summary(console, made.kind, made.content, made.language, None)
    assert english_in(console.file.getvalue(), made.content) == []


def test_an_english_sentence_would_be_seen():
    content = result("binary").content
    assert english_in("ROC AUC 값\nRows flagged\n--group none 옵션", content) == ["Rows flagged"]


def test_every_setting_with_a_curve_has_a_name():
    assert {family.complexity for family in FAMILIES.values() if family.complexity} <= SETTINGS.keys()


def test_charts_are_korean_and_the_json_is_english():
    made = result("binary")
    assert made.charts["confusion"].title == "혼동 행렬"
    assert made.to_dict()["task_reason"] == "The target has two distinct values."
