"""What was done, as a paragraph for a paper, and what it takes to do it again."""

from heldout.arrays import Record
from heldout.messages import say
from heldout.metrics.records import METRICS
from heldout.report.blocks import Prose, Section, section
from heldout.report.sections.comparison import difference_sentences, group_sentence
from heldout.report.sections.design import design_sentences
from heldout.report.sections.drift import classifier_sentence
from heldout.report.sections.models import columns_used
from heldout.report.words import cited, number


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
    return [
        _rows(content),
        _task(content),
        say("The number of predictors was {count:,}.", count=columns_used(content)),
        *design_sentences(content),
        say(
            "The {count:,} candidates ({families}) were ranked by {metric}; imputation, scaling and target encoding "
            "were learned inside each split.",
            count=len(content["leaderboard"]),
            families=", ".join(families),
            metric=metric,
        ),
        say(
            'The model "{name}" was selected; corrected for that selection, its validation {metric} was {estimate}.',
            name=winner["name"],
            metric=metric,
            estimate=cited(winner["expected"], content["metric"]),
        ),
        say("Its probabilities were calibrated on validation predictions.") if content["calibrated"] else None,
        _threshold(content["threshold"]),
        test
        and say(
            "On the test rows, its {metric} was {estimate}, against {baseline} for a baseline that uses no columns.",
            metric=metric,
            estimate=cited(test["metrics"][content["metric"]], content["metric"]),
            baseline=number(test["baseline"]["value"], content["metric"]),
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
            estimate=cited(model["metrics"][key], key),
        )
        for model in content["models"]
        if key in model["metrics"]
    ]
    paired = say("Models were compared in pairs on the same rows.")
    return [
        _rows(content),
        _task(content),
        say("The predictions were made elsewhere and judged as given."),
        *scores,
        paired if content["comparisons"] else None,
        *difference_sentences(content),
        group_sentence(content),
    ]


def _explore(content: Record) -> list[str | None]:
    outliers = say("Outliers were counted both by z-score and by the box-plot rule; correlations are Pearson's.")
    return [_rows(content), _task(content) if content["target"] else None, outliers]


def _drift(content: Record) -> list[str | None]:
    return [
        say("{recent:,} recent rows were compared with {reference:,} reference rows.", **content["rows"]),
        say(
            "Each column's change was measured as the share of rows that moved, and tested with Holm's correction "
            "for the number of columns. Of {total:,} columns, {drifted:,} drifted.",
            total=len(content["columns"]),
            drifted=sum(column["drifted"] for column in content["columns"]),
        ),
        classifier_sentence(content),
    ]


def _task(content: Record) -> str:
    target = content["target"]
    if content["task"] == "binary":
        return say(
            'The target was "{target}", with "{positive}" as the positive class.',
            target=target,
            positive=content["positive"],
        )
    if content["task"] == "multiclass":
        return say('The target was "{target}", with {count:,} classes.', target=target, count=len(content["classes"]))
    return say('The target was the number "{target}".', target=target)


def _rows(content: Record) -> str:
    rows = content["rows"]
    if rows.get("skipped"):
        return say("Of {read:,} rows read, {skipped:,} could not be used.", read=rows["read"], skipped=rows["skipped"])
    return say("The table had {read:,} rows.", read=rows["read"])
