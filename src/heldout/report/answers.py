"""The verdict of each command. A verdict takes the worst thing that is true, so that it never flatters."""

from collections.abc import Sequence

from heldout.arrays import Record
from heldout.messages import listing, say
from heldout.metrics.records import METRICS
from heldout.report.sections.comparison import ranked
from heldout.report.sections.drift import by_change, classifier_auc
from heldout.report.sections.models import baseline_of, columns_used
from heldout.report.verdict import (
    Tile,
    Tone,
    Verdict,
    having,
    in_plain_words,
    interval,
    perfect_score,
    profit_tile,
    score_tile,
    threshold_tile,
)
from heldout.report.words import count, measure, number, percent, table_name, value_of

SLIGHT_GAIN = 0.15  # of the way from the baseline to a perfect score: with many rows, even a useless lead is "real"
QUESTION = say("Can I use this model?")


def verdict_of(kind: str, content: Record) -> Verdict:
    """The first screen of a `run`, `score`, `explore` or `drift` result."""
    return {"run": _run, "score": _score, "explore": _explore, "drift": _drift}[kind](content)


def _run(content: Record) -> Verdict:
    test, winner, metric = content["test"], content["winner"], content["metric"]
    title = METRICS[metric].title
    if test:
        score, baseline = test["metrics"][metric], test["baseline"]
        heading = say("{metric} on {rows:,} test rows", metric=title, rows=content["rows"]["test"])
        origin = say("It was tested once, on {rows:,} rows that it had never seen.", rows=content["rows"]["test"])
    else:
        score = winner["expected"]
        baseline = baseline_of(content)
        heading = say("Expected {metric}", metric=title)
        origin = say(
            "There are no labelled test rows, so the score is an estimate from validation, "
            "corrected for the luck of picking a winner."
        )
    sentences = [origin, test and in_plain_words(content["task"], test, content["positive"])]
    codes = {finding["code"] for finding in content["findings"]}
    if winner["beats_baseline"]:
        tone, headline = _answer(content, score, baseline, test)
    elif "every_candidate_failed" in codes:
        tone, headline, sentences = "critical", say("No. No model could be scored."), []
    elif "too_few_rows_to_compare" in codes:
        tone, headline = "critical", say("Not on this evidence. Its lead over the baseline could be chance.")
    else:
        tone, headline = "critical", say("No. Nothing beats the baseline.")
        sentences = [say("In validation, no candidate did clearly better than a guess that uses no columns.")]
    if not test and content["rows"]["test"]:
        sentences.append(say("The predictions for the test rows go to test_predictions.csv, in the --out folder."))
    tiles = [
        score_tile(heading, metric, score, baseline),
        None if metric == "profit" else profit_tile(content["task"], test or {}),
        _second_tile(content, test or {}, content["threshold"]),
        _winner_tile(content),
    ]
    subject = say('Predicting "{target}" from {source}', source=table_name(content["source"]), target=content["target"])
    return _verdict(content, subject, QUESTION, (tone, headline), sentences, tiles)


def _answer(content: Record, score: Record, baseline: Record | None, judged: Record | None) -> tuple[Tone, str]:
    """The first objection that holds. `judged` is None for a winner that beat the baseline in validation alone."""
    higher, value, bar = METRICS[content["metric"]].higher_is_better, score["value"], value_of(baseline)
    sign, comparable = 1 if higher else -1, None not in (value, bar, higher)
    if comparable and sign * value <= sign * bar:
        return "critical", say("No. It does not beat the baseline on these rows.")
    if not all(each["met"] for each in content["requirements"]):
        return "critical", say("No. It misses a requirement that you set.")
    if having(content["findings"], "critical"):
        return "critical", say("Not yet. A serious finding puts this score in doubt.")
    if objection := judged and (_one_answer(content, judged) or _unprofitable(content, judged)):
        return objection
    if not comparable:
        return "warning", say("These figures cannot say whether it beats the baseline.")
    if judged and not _clearly_ahead(judged["beats_baseline"], score["low" if higher else "high"], bar, sign):
        return "warning", say("Not on this evidence. Its lead over the baseline could be chance.")
    perfect = perfect_score(content["metric"])
    if perfect is not None and abs(value - bar) < SLIGHT_GAIN * abs(perfect - bar):
        return "warning", say("With care. It is only a little better than the baseline.")
    if not judged:
        return "warning", say("Perhaps. It beats the baseline, but has not been tested.")
    accuracy = value_of(judged["metrics"].get("accuracy"))
    if accuracy is not None and accuracy < 0.5:
        return "warning", say("With care. It beats the baseline, but most of its answers are wrong.")
    if having(content["findings"], "warning"):
        return "warning", say("With care. It beats the baseline, but read the warnings.")
    return "good", say("Yes, if you can accept its errors. It beats the baseline.")


def _one_answer(content: Record, judged: Record) -> tuple[Tone, str] | None:
    """A model may rank rows well and still, at its threshold, decide nothing."""
    cells = judged["confusion"] if content["task"] == "binary" else None
    if cells and not cells["tp"] + cells["fp"]:
        return "warning", say("Not as it stands. It flags no rows.")
    if cells and not cells["tn"] + cells["fn"]:
        return "warning", say("Not as it stands. It flags every row.")
    return None


def _unprofitable(content: Record, judged: Record) -> tuple[Tone, str] | None:
    """Where profit is the main metric, the comparison with the baseline has asked this already."""
    profit, without = judged["metrics"].get("profit"), value_of(judged.get("profit_without_model"))
    if content["metric"] == "profit" or without is None or value_of(profit) is None:
        return None
    if profit["value"] <= without:
        return "critical", say("No. At your payoffs it earns no more than using no model.")
    if not _clearly_ahead(None, profit["low"], without, 1):
        return "warning", say("Not on this evidence. Its extra profit over using no model could be chance.")
    return None


def _clearly_ahead(paired_test: bool | None, worst_end: float | None, baseline: float, sign: int) -> bool:
    """Where no paired test could be made, the baseline must lie outside the score's interval."""
    if paired_test is not None:
        return paired_test
    return worst_end is not None and sign * worst_end > sign * baseline


def _second_tile(content: Record, judged: Record, threshold: Record | None) -> Tile | None:
    if threshold:
        return threshold_tile(threshold, content["positive"], judged)
    keys = ("r2", "mae") if content["task"] == "regression" else ("balanced_accuracy", "accuracy")
    known = [
        key for key in keys if key != content["metric"] and value_of(judged.get("metrics", {}).get(key)) is not None
    ]
    if not known:
        return None
    estimate, record = judged["metrics"][known[0]], METRICS[known[0]]
    return Tile(
        record.title,
        measure(estimate["value"]),
        None if estimate["low"] is None else interval(estimate),
        [record.meaning],
    )


def _winner_tile(content: Record) -> Tile:
    winner, tried = content["winner"], len(content["leaderboard"])
    excluded = [column["name"] for column in content["columns"] if column["role"] == "excluded"]
    notes = [
        say("Columns used: {count:,}.", count=columns_used(content)),
        say("Left out: {names}.", names=listing(excluded, 2)) if excluded else say("None was left out."),
    ]
    if winner["family"] == "baseline":
        notes = [say("The baseline is a guess that uses no columns.")]
    if content["test"]:  # a small test set can be lucky, and this is the second opinion
        expected = measure(value_of(winner["expected"]), content["metric"])
        notes.append(say("Validation predicted a score of {value}.", value=expected))
    if len(winner["members"]) > 1:
        notes.insert(0, say("A weighted average of {count} models.", count=len(winner["members"])))
    return Tile(
        say("Winner"),
        winner["name"],
        say("chosen from {count:,} candidates", count=tried) if tried > 1 else None,
        notes,
    )


def _score(content: Record) -> Verdict:
    models, metric = ranked(content), content["metric"]
    best = models[0]
    score = best["metrics"].get(metric) or {"value": None, "reason": say("It does not apply to these predictions.")}
    own = [each for each in content["requirements"] if each.get("model") in (None, best["name"])]
    answer = _answer({**content, "requirements": own}, score, best["baseline"], best)
    heading = say("{metric} on {rows:,} rows", metric=METRICS[metric].title, rows=content["rows"]["scored"])
    sentences = [
        _lead(content, best["name"], models[1]["name"]) if len(models) > 1 else None,
        in_plain_words(content["task"], best, content["positive"]),
        say("The threshold was chosen on these same rows, so expect a little less on new ones.")
        if best["threshold"] and best["threshold"]["out_of_bag"]
        else None,
        say("These figures hold only if the model never learned from these rows."),
    ]
    of = say("best of {count:,}", count=len(models)) if len(models) > 1 else None
    tiles = [
        score_tile(heading, metric, score, best["baseline"]),
        None if metric == "profit" else profit_tile(content["task"], best),
        _second_tile(content, best, best["threshold"]),
        Tile(say("Model"), best["name"], of, [content["positive_reason"] or content["task_reason"]]),
    ]
    subject = say(
        'Predictions of "{target}" in {source}', source=table_name(content["source"]), target=content["target"]
    )
    return _verdict(content, subject, QUESTION, answer, sentences, tiles)


def _lead(content: Record, best: str, second: str) -> str:
    pairs = [each for each in content["comparisons"] if {each["a"], each["b"]} == {best, second}]
    if any(each["metric"] == content["metric"] and each["better"] == best for each in pairs):
        return say('"{best}" is clearly better than the runner-up, "{second}".', best=best, second=second)
    return say(
        '"{best}" leads, but these rows do not show that it is better than "{second}".', best=best, second=second
    )


def _explore(content: Record) -> Verdict:
    columns, rows = content["columns"], content["rows"]
    holed = sum(column["missing"] > 0 for column in columns)
    answer: tuple[Tone, str] = ("good", say("No check found a reason for concern."))
    if having(content["findings"], "critical"):
        answer = ("critical", say("Not yet. There is a serious finding."))
    elif having(content["findings"], "warning"):
        answer = ("warning", say("Read the warnings first."))
    related = [each for each in columns if each["association"] is not None and not each["note"]]
    top = max(related, key=lambda each: each["association"], default=None)
    sentences = [
        say("The table has {rows:,} rows and {columns:,} columns.", rows=rows["read"], columns=len(columns)),
        top
        and say(
            'Taken alone, "{column}" says the most about "{target}".', column=top["name"], target=content["target"]
        ),
    ]
    numbers = sum(column["type"] == "number" for column in columns)
    blank = sum(column["missing_share"] for column in columns) / len(columns)
    tiles = [
        Tile(say("Rows"), count(rows["read"]), say("repeated: {count:,}", count=rows["repeated"])),
        Tile(say("Columns"), count(len(columns)), say("numeric: {count:,}", count=numbers)),
        Tile(say("Blank cells"), percent(blank), say("columns with blanks: {count:,}", count=holed)),
    ]
    return _verdict(
        content,
        say("A look at {source}", source=table_name(content["source"])),
        say("Is this table ready to learn from?"),
        answer,
        sentences,
        tiles,
    )


def _drift(content: Record) -> Verdict:
    columns = by_change(content)
    drifted = [column["name"] for column in columns if column["drifted"]]
    compared = sum(column["effect"] is not None or column["drifted"] for column in columns)
    answer: tuple[Tone, str] = ("good", say("No drift was found."))
    if content["drifted"]:
        answer = ("warning", say("No. The data has drifted."))
    elif not compared:
        answer = ("warning", say("No column could be compared."))
    elif having(content["findings"], "warning") or having(content["findings"], "critical"):
        answer = ("warning", say("No drift was found, but read the warnings."))
    sentences = [
        say("What changed: {names}.", names=listing(drifted, 3)) if drifted else None,
        say("A model built on the reference rows may do worse on the recent ones.")
        if content["drifted"]
        else say("A change in how the columns relate to the target would not show here."),
    ]
    tiles = [
        Tile(say("Columns that drifted"), count(len(drifted)), say("of {count:,} compared", count=compared)),
        Tile(
            say("Recent rows"),
            count(content["rows"]["recent"]),
            say("against {count:,} reference rows", count=content["rows"]["reference"]),
        ),
    ]
    if auc := classifier_auc(content):
        meaning = say("How well a model can tell the two apart: 0.5 is not at all, 1 is always.")
        tiles.append(Tile(say("Telling them apart (AUC)"), number(auc["value"]), interval(auc), [meaning]))
    recent, reference = table_name(content["source"]), table_name(content["reference"])
    subject = say("Comparing {recent} with {reference}", recent=recent, reference=reference)
    return _verdict(content, subject, say("Do the recent rows look like the reference rows?"), answer, sentences, tiles)


def _verdict(
    content: Record,
    subject: str,
    question: str,
    answer: tuple[Tone, str],
    sentences: Sequence[str | None],
    tiles: Sequence[Tile | None],
) -> Verdict:
    return Verdict(subject, question, *answer, [*filter(None, sentences)], [*filter(None, tiles)], content["findings"])
