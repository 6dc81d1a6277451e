"""What was done, as a paragraph for a paper, and what it takes to do it again."""

from heldout.arrays import Record
from heldout.messages import say
from heldout.metrics.records import METRICS
from heldout.report.blocks import Prose, Section, section
from heldout.report.sections.design import design_sentences
from heldout.report.words import number, span


def methods_section(kind: str, content: Record) -> Section:
    """The paragraph, then versions, seed, hash and command."""
    origin = content["provenance"]
    sentences = {"run": _run, "score": _score, "explore": _explore, "drift": _drift}[kind](content)
    software = ", ".join(f"{name} {version}" for name, version in origin["versions"].items())
    sentences.append(say("The analysis used {software}, with seed {seed}.", software=software, seed=origin["seed"]))
    digest = say("SHA-256 of the data as read: {digest}", digest=origin["data_hash"])
    blocks = [
        Prose(say("For a paper or a review"), [each for each in sentences if each]),
        Prose(say("To repeat this"), [digest], origin["command"]),
    ]
    return section("methods", say("Methods"), [], blocks)


def _run(content: Record) -> list[str | None]:
    metric, winner, test = METRICS[content["metric"]].title, content["winner"], content["test"]
    families = dict.fromkeys(row["family"] for row in content["leaderboard"])
    features = sum(column["role"] == "feature" for column in content["columns"])
    return [
        _rows(content),
        say(
            'The target was "{target}". Columns used to predict it: {count:,}.',
            target=content["target"],
            count=features,
        ),
        content["task_reason"],
        content["positive_reason"],
        *design_sentences(content),
        say(
            "The {count:,} candidates ({families}) were ranked by {metric}, with all preparation that uses the target "
            "or the values' distribution learned inside each split.",
            count=len(content["leaderboard"]),
            families=", ".join(families),
            metric=metric,
        ),
        say(
            'The model "{name}" was selected; corrected for that selection, its validation {metric} was {estimate}.',
            name=winner["name"],
            metric=metric,
            estimate=_estimate(winner["expected"]),
        ),
        say("Its probabilities were calibrated on validation predictions.") if content["calibrated"] else None,
        _threshold(content["threshold"]),
        test
        and say(
            "On the test rows, its {metric} was {estimate}, against {baseline} for a baseline that uses no columns.",
            metric=metric,
            estimate=_estimate(test["metrics"][content["metric"]]),
            baseline=number(test["baseline"]["value"]),
        ),
    ]


def _threshold(threshold: Record | None) -> str | None:
    if not threshold or threshold["value"] is None:
        return None
    value, rule = number(threshold["value"]), threshold["title"]
    return say("The threshold, {value} ({rule}), was fixed before any test row was seen.", value=value, rule=rule)


def _score(content: Record) -> list[str | None]:
    key = content["metric"]
    scores = [
        say(
            'The {metric} of "{name}" was {estimate}.',
            metric=METRICS[key].title,
            name=model["name"],
            estimate=_estimate(model["metrics"][key]),
        )
        for model in content["models"]
        if key in model["metrics"]
    ]
    paired = say("Models were compared in pairs on the same rows.")
    return [
        _rows(content),
        say('Predictions made elsewhere were judged against "{target}".', target=content["target"]),
        content.get("positive_reason"),
        *scores,
        paired if content["comparisons"] else None,
    ]


def _explore(content: Record) -> list[str | None]:
    return [_rows(content)]


def _drift(content: Record) -> list[str | None]:
    return []


def _rows(content: Record) -> str:
    rows = content["rows"]
    if rows.get("skipped"):
        return say("Of {read:,} rows read, {skipped:,} could not be used.", read=rows["read"], skipped=rows["skipped"])
    return say("The table had {read:,} rows.", read=rows["read"])


def _estimate(estimate: Record) -> str:
    if estimate["low"] is None:
        return number(estimate["value"])
    values = {"value": number(estimate["value"]), "span": span(estimate), "method": estimate["method"]}
    if "range" in estimate["method"]:
        return say("{value} ({span}; {method})", **values)
    return say("{value} (95% interval {span}; {method})", **values)
