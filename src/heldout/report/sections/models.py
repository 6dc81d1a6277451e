"""The candidates of a run: how they compare, how they fit and what the winner relies on."""

import math
from collections.abc import Iterator

from heldout.arrays import Record
from heldout.messages import listing, say
from heldout.metrics.records import METRICS
from heldout.report import drawing as draw
from heldout.report.blocks import Cell, Grid, Section, section
from heldout.report.chart import Chart
from heldout.report.words import NOTHING, directed, joined, number, percent, span, value_of

MOST_CANDIDATES, MOST_COLUMNS = 20, 15
TRAINING, VALIDATION = say("Training rows"), say("Validation rows")
FITS = {
    "underfit": Cell(say("Underfit"), tone="warning"),
    "good": Cell(say("Good"), tone="good"),
    "overfit": Cell(say("Overfit"), tone="warning"),
}
ZONES = {"underfit": say("Underfit"), "best": say("Best"), "overfit": say("Overfit")}
SETTINGS = {"degree": say("degree"), "pieces": say("pieces"), "depth": say("depth"), "rounds": say("rounds")}


def models_section(content: Record, fitted_curves: Record | None) -> Section:
    """Everything here was measured on training and validation rows."""
    winner = content["winner"]
    intro = [
        say("Every candidate was fitted and validated on the same splits of the training rows."),
        say(
            "Picking the best of many flatters it, so the winner's score of {seen} is corrected to {expected}.",
            seen=number(value_of(winner["validation"]), content["metric"]),
            expected=number(value_of(winner["expected"]), content["metric"]),
        )
        if number(value_of(winner["validation"])) != number(value_of(winner["expected"]))
        else None,
        winner.get("fit_message"),
        winner.get("remedy"),
    ]
    curves = [_complexity(curve, content["metric"]) for curve in content.get("complexity") or ()]
    return section(
        "models",
        say("Models"),
        intro,
        [
            _leaderboard(content),
            _candidates(content),
            _blend(winner),
            _fitted_curves(fitted_curves, content["target"]) if fitted_curves else None,
            _importance(content),
            _learning_curve(content),
            *curves,
        ],
    )


def columns_used(content: Record) -> int:
    """The features, and a time column that serves as one too."""
    features = {column["name"] for column in content["columns"] if column["role"] == "feature"}
    return len(features | {each["column"] for each in content["importance"]})


def _window(rows: list[Record], content: Record) -> Record:
    """Where the axis ends. A wild candidate, or a baseline far behind, would squeeze the others into a corner."""
    sign = 1 if METRICS[content["metric"]].higher_is_better else -1
    ends = ("validation", "low", "high", "train")
    merits = [sign * row[key] for row in rows if not row["baseline"] for key in ends if row[key] is not None]
    if not merits or (baseline := value_of(baseline_of(content))) is None:
        return {}
    best, worst, baseline = max(merits), min(merits), sign * baseline
    if baseline < worst - (best - worst) < worst:
        end = worst - 0.05 * (best - worst)
    elif worst < baseline - (best - baseline) < baseline:
        end = baseline - (best - baseline)
    else:
        return {}
    return {"domainMin" if sign > 0 else "domainMax": sign * end, "padding": 10, "nice": False}


def _beyond(window: Record, y: Record) -> Iterator[Record]:
    """Write a score that lies off the chart at its edge."""
    for end, side, x, text in (("domainMin", "<", 4, "'◂ ' + {}"), ("domainMax", ">", "width", "{} + ' ▸'")):
        if end in window:
            words = {"expr": text.format("format(datum.validation, '.3~r')")}
            style = {"x": x, "align": "left" if side == "<" else "right", "dy": -6, "color": draw.MUTED, "text": words}
            yield draw.mark("text", style, f"datum.validation {side} {window[end]}", y=y)


def baseline_of(content: Record) -> Record | None:
    """The baseline's validation score."""
    return next((row["validation"] for row in content["leaderboard"] if row["family"] == "baseline"), None)


def _leaderboard(content: Record) -> Chart:
    winner = content["winner"]["name"]
    scored = [row for row in content["leaderboard"] if row["validation"]["value"] is not None]
    chosen = [
        row
        for place, row in enumerate(scored)
        if place < MOST_CANDIDATES or row["name"] == winner or row["family"] == "baseline"
    ]
    states = (say("Winner"), say("Tied with the best"), say("Behind the best"))
    rows = [
        {
            "model": row["name"],
            "validation": row["validation"]["value"],
            "low": row["validation"]["low"],
            "high": row["validation"]["high"],
            "train": row["train"],
            "baseline": row["family"] == "baseline",
            "state": states[0 if row["name"] == winner else 1 if row["tied_with_best"] else 2],
        }
        for row in chosen
    ]
    labels = [*states, TRAINING]
    colour = draw.keyed("state", labels, (draw.RED, draw.BLUE, draw.GREY, draw.MUTED))
    shape = draw.keyed("state", labels, ("diamond", "circle", "square", "M-.15,-1H.15V1H-.15Z"))
    window = _window(rows, content)
    x = draw.amount("validation", directed(content["metric"]), zero=False, **window)
    y, clip = draw.names("model", grid=True), {"clip": bool(window)}
    drawing = draw.layers(
        draw.mark(
            "rule", {"strokeWidth": 2.5, **clip}, x={**x, "field": "low"}, x2=draw.field("high"), y=y, color=colour
        ),
        draw.mark(
            "point",
            {"size": 150, **clip},
            x={**x, "field": "train"},
            y=y,
            color={"datum": TRAINING},
            shape={"datum": TRAINING},
        ),
        draw.mark("point", {"size": 120, **clip}, x=x, y=y, color=colour, shape=shape),
        *_beyond(window, y),
        **draw.bands(len(rows), 26),
    )
    caption = joined(
        _leader(scored, content["metric"]),
        say("A training score far better than the validation score means that a model memorises its rows."),
        say("Scores far behind the rest are written at the edge.") if window else None,
    )
    fields = {
        "model": say("Model"),
        "validation": VALIDATION,
        "low": say("Low"),
        "high": say("High"),
        "train": TRAINING,
    }
    return Chart("leaderboard", say("Validation score of each candidate"), caption, fields, rows, drawing, wide=True)


def _leader(scored: list[Record], metric: str) -> str:
    best, *others = scored
    values = {"name": best["name"], "score": number(best["validation"]["value"], metric)}
    if tied := sum(row["tied_with_best"] for row in others):
        return say(
            '"{name}" leads with {score}; of the {others:,} other candidates, {tied:,} cannot be told apart from it.',
            others=len(others),
            tied=tied,
            **values,
        )
    if others:
        return say('"{name}" leads with {score}, and no other candidate ties with it.', **values)
    return say('"{name}" scores {score}.', **values)


def _candidates(content: Record) -> Grid:
    rows = [
        [
            row["name"],
            number(row["validation"]["value"], content["metric"]),
            span(row["validation"], content["metric"]),
            number(row["train"], content["metric"]),
            FITS.get(row["fit"], NOTHING),
            row.get("error") or (say("Tied with the best") if row["tied_with_best"] else ""),
        ]
        for row in content["leaderboard"]
    ]
    head = [say("Model"), VALIDATION, say("Interval"), TRAINING, say("Fit"), say("Remark")]
    title = say("All candidates ({count:,})", count=len(rows))
    failed = any(row.get("error") for row in content["leaderboard"])
    return Grid(title, head, rows, (1, 2, 3), content["leaderboard"][0]["validation"]["method"], folded=not failed)


def _blend(winner: Record) -> Grid | None:
    members = winner.get("members") or ()
    if len(members) < 2:
        return None
    rows = [[member["name"], percent(member["weight"])] for member in members]
    return Grid(say("What the winning blend is made of"), [say("Model"), say("Weight")], rows, (1,), folded=True)


def _importance(content: Record) -> Chart | None:
    known = [each for each in content.get("importance") or () if each["value"] is not None]
    rows = sorted(known, key=lambda each: -each["value"])[:MOST_COLUMNS]
    if not rows:
        return None
    title = say("How much worse {metric} gets when shuffled", metric=METRICS[content["metric"]].title)
    x, y = draw.amount("value", title), draw.names("column")
    drawing = draw.layers(
        draw.mark("bar", {"height": {"band": 0.62}, "color": draw.SKY}, x=x, y=y),
        draw.mark("rule", {"color": draw.INK}, x={**x, "field": "low"}, x2=draw.field("high"), y=y),
        **draw.bands(len(rows), 20),
    )
    caption = say(
        'The winner leans most on "{column}": shuffling it costs {value}. That shows use, not cause.',
        column=rows[0]["column"],
        value=number(rows[0]["value"]),
    )
    if rows[0]["value"] <= 0:
        caption = say("Shuffling any one column costs nothing: the winner leans on none of them.")
    fields = {"column": say("Column"), "value": title, "low": say("Low"), "high": say("High")}
    return Chart("importance", say("Columns that matter most"), caption, fields, rows, drawing)


def _both_parts(points: list[Record], *kept: str) -> list[Record]:
    return [
        {**{name: point[name] for name in kept}, "part": label, "score": score}
        for key, label in (("validation", VALIDATION), ("train", TRAINING))
        for point in points
        if (score := value_of(point[key])) is not None and math.isfinite(score)
    ]


def _two_lines(x: Record, metric: str) -> list[Record]:
    y = draw.amount("score", directed(metric), zero=False, padding=22, nice=False)
    look = draw.lines("part", (VALIDATION, TRAINING))
    return [
        draw.mark("line", x=x, y=y, **look),
        draw.mark("point", {"size": 40}, x=x, y=y, color=look["color"]),
    ]


def _learning_curve(content: Record) -> Chart | None:
    points = content.get("learning_curve") or []
    if len(points) < 2:
        return None
    before, last = points[-2:]
    caption = say(
        "From {fewer:,} to {more:,} rows the validation score went from {before} to {after}. "
        "More rows help only while it improves. Go by the slope: the curve may rest on a single split.",
        fewer=before["rows"],
        more=last["rows"],
        before=number(value_of(before["validation"]), content["metric"]),
        after=number(value_of(last["validation"]), content["metric"]),
    )
    size = say("Rows to learn from")
    fields = {"rows": size, "part": say("Scored on"), "score": METRICS[content["metric"]].title}
    drawing = draw.layers(*_two_lines(draw.amount("rows", size), content["metric"]))
    return Chart("learning_curve", say("Would more rows help?"), caption, fields, _both_parts(points, "rows"), drawing)


def _complexity(curve: Record, metric: str) -> Chart | None:
    points = [{**point, "setting": _setting(point["value"])} for point in curve["points"]]
    best = [point for point in points if point["zone"] == "best"]
    if len(points) < 2 or not best:
        return None
    rows = [{**row, "zone": ZONES[row["zone"]]} for row in _both_parts(points, "setting", "zone")]
    setting = SETTINGS[curve["setting"]]
    title = say("{setting}, from simple to complex", setting=setting)
    x = draw.names("setting", title, labelOverlap=True)
    zone = draw.keyed("zone", ZONES.values(), (draw.GREY, draw.GREEN, draw.RED))
    edges = [point for place, point in enumerate(points) if place == 0 or point["zone"] != points[place - 1]["zone"]]
    labels = {"values": [{"setting": point["setting"], "zone": ZONES[point["zone"]]} for point in edges]}
    shade = draw.mark("rect", {"opacity": 0.06, "tooltip": None}, x=x, fill={**zone, "legend": None})
    words = {
        "align": "left",
        "baseline": "top",
        "y": 5,
        "dx": 5,
        "fontWeight": 600,
        "color": draw.MUTED,
        "tooltip": None,
    }
    label = {**draw.mark("text", words, x={**x, "bandPosition": 0}, text=draw.field("zone")), "data": labels}
    drawing = draw.layers(shade, label, draw.layers(*_two_lines(x, metric)), resolve={"scale": {"fill": "independent"}})
    caption = say(
        'For "{family}", validation is best with {setting} at {values}. {beyond}',
        beyond=say("More complex overfits.")
        if curve["points"][-1]["zone"] == "overfit"
        else say("Nothing more complex was tried."),
        family=curve["family"],
        setting=setting,
        values=best[0]["setting"]
        if len(best) == 1
        else say("{low} to {high}", low=best[0]["setting"], high=best[-1]["setting"]),
    )
    fields = {
        "setting": setting,
        "zone": say("Zone"),
        "part": say("Scored on"),
        "score": METRICS[metric].title,
    }
    name = say('How complex should "{family}" be?', family=curve["family"])
    return Chart(f"complexity_{curve['family']}", name, caption, fields, rows, drawing)


def _setting(value: object) -> str:
    return f"{value:.4g}" if isinstance(value, float) else say("no limit") if value is None else str(value)


def _fitted_curves(fitted: Record, target: str) -> Chart:
    curves = fitted["curves"][: len(draw.PALETTE)]
    rows = [{**point, "model": None} for point in fitted["points"]]
    rows += [row for curve in curves for row in draw.rows_of({"x": curve["x"], "y": curve["y"]}, model=curve["name"])]
    heights = [point["y"] for point in fitted["points"]]
    margin = (max(heights) - min(heights)) * 0.1
    x = draw.amount("x", fitted["column"], draw.years(point["x"] for point in fitted["points"]), zero=False)
    y = draw.amount("y", target, draw.years(heights), domain=[min(heights) - margin, max(heights) + margin])
    models = [curve["name"] for curve in curves]
    drawing = draw.layers(
        draw.mark("point", {"color": draw.GREY, "size": 24, "opacity": 0.6}, "!datum.model", x=x, y=y),
        draw.mark("line", {"clip": True}, "datum.model", x=x, y=y, **draw.lines("model", models)),
        height=320,
    )
    caption = say(
        'The lines are what {models} predict for "{target}" at each "{column}"; the dots are training rows.',
        models=listing(models),
        target=target,
        column=fitted["column"],
    )
    fields = {"model": say("Model"), "x": fitted["column"], "y": target}
    return Chart("fitted_curves", say("Fitted curves"), caption, fields, rows, drawing, wide=True)
