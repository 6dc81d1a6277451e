"""Several models that `score` judged on the same rows."""

from heldout.arrays import Record
from heldout.messages import say
from heldout.metrics.records import METRICS
from heldout.report import drawing as draw
from heldout.report.blocks import Cell, Grid, Section, section
from heldout.report.chart import Chart
from heldout.report.sections.binary import FALSE_ALARMS, RECALL
from heldout.report.words import chance, cited, directed, number, shown, span, value_of

MOST_PAIRS, MOST_TOLD = 300, 4
MODEL = say("Model")


def ranked(content: Record) -> list[Record]:
    """The models from best to worst on the main metric; those without a value come last."""
    key = content["metric"]
    sign = -1 if METRICS[key].higher_is_better else 1

    def place(model: Record) -> float:
        value = value_of(model["metrics"].get(key))
        return float("inf") if value is None else sign * value

    return sorted(content["models"], key=place)


def difference_sentences(content: Record) -> list[str]:
    """The best model against each of the next few on the main metric, as a paper would put it."""
    key, (best, *others) = content["metric"], (model["name"] for model in ranked(content))
    pairs = {frozenset((each["a"], each["b"])): each for each in content["comparisons"] if each["metric"] == key}
    told = filter(None, (pairs.get(frozenset((best, other))) for other in others[:MOST_TOLD]))
    return [_difference(pair, len(pairs) > 1) for pair in told if pair["difference"]["value"] is not None]


def _difference(pair: Record, corrected: bool) -> str:
    key, p = pair["metric"], chance(pair["p_holm"])
    values = {"metric": METRICS[key].title, "a": pair["a"], "b": pair["b"], "gap": cited(pair["difference"], key)}
    if pair["p_holm"] is None:
        return say('The {metric} of "{a}" minus that of "{b}" was {gap}.', **values)
    test = f"p {p}" if p.startswith("<") else f"p = {p}"
    test = say("{p} after Holm's correction", p=test) if corrected else test
    return say('The {metric} of "{a}" minus that of "{b}" was {gap}, {p}.', p=test, **values)


def group_sentence(content: Record) -> str | None:
    """Which rows did not count as independent."""
    column = content["design"]["group"]
    if column is None:
        return None
    return say('Intervals and tests treated rows with the same "{column}" as one group.', column=column)


def comparison_section(content: Record, details: Record) -> Section:
    """Empty for a single model."""
    models = ranked(content)
    blocks = [_scores(models, content["metric"]), _roc(models, details["models"]), _pairs(content["comparisons"])]
    intro = say("Intervals that overlap do not show that two models are alike: the paired differences decide.")
    return section("comparison", say("Comparison"), [intro], blocks if len(models) > 1 else [])


def _scores(models: list[Record], metric: str) -> Chart | None:
    rows = [
        {"model": model["name"], **{end: model["metrics"][metric][end] for end in ("value", "low", "high")}}
        for model in models
        if value_of(model["metrics"].get(metric)) is not None
    ]
    if not rows:
        return None
    baseline = value_of(models[0]["baseline"])
    caption = say(
        '"{name}" leads with {value}; a guess that uses no columns (dashed) scores {baseline}.',
        name=rows[0]["model"],
        value=number(rows[0]["value"], metric),
        baseline=number(baseline, metric),
    )
    fields = {"model": MODEL, "value": METRICS[metric].title, "low": say("Low"), "high": say("High")}
    drawing = draw.intervals(directed(metric), "model", len(rows), baseline)
    return Chart("models", say("Score of each model"), caption, fields, rows, drawing)


def _roc(models: list[Record], data: Record) -> Chart | None:
    names = [model["name"] for model in models if data[model["name"]].get("roc")][: len(draw.PALETTE)]
    if len(names) < 2:
        return None
    tables = {name: data[name]["roc"] for name in names}
    rows, line = draw.curves(tables, draw.share("fpr", FALSE_ALARMS), draw.share("tpr", RECALL))
    best = max((row for row in rows if row["fpr"] <= 0.1), key=lambda row: row["tpr"])
    caption = say('With at most 10% false alarms, "{name}" finds the most positive rows.', name=best["name"])
    fields = {"name": MODEL, "fpr": FALSE_ALARMS, "tpr": RECALL}
    return Chart("roc_of_models", say("ROC curves"), caption, fields, rows, draw.layers(draw.diagonal(), line))


def _pairs(comparisons: list[Record]) -> Grid | None:
    rows = [
        [
            f"{each['a']} − {each['b']}",
            METRICS[each["metric"]].title,
            number(each["difference"]["value"], each["metric"]),
            span(each["difference"], each["metric"]),
            chance(each["p_holm"]),
            Cell(say('"{name}" is better', name=each["better"]) if each["better"] else say("Cannot be told apart")),
        ]
        for each in comparisons[:MOST_PAIRS]
    ]
    head = [say("Pair"), say("Metric"), say("Difference"), say("95% interval"), say("p value (Holm)"), say("Result")]
    return Grid(say("Paired differences"), head, rows, (2, 3, 4), shown(MOST_PAIRS, comparisons)) if rows else None
