"""The verdict, as the terminal prints it, never flatters."""

import copy
import html
import io
from pathlib import Path

import pytest
from rich.console import Console

import heldout
from heldout.report.answers import verdict_of
from heldout.report.page import render_page
from heldout.report.terminal import print_summary
from heldout.report.verdict import DEALT_WITH
from heldout.report.words import number, percent
from tests.report.results import KOREAN, MAKERS, MARKUP, QUICK, STYLED, curve, dealt_with, predictions, result


def summary(kind, content, out=None):
    console = Console(file=io.StringIO(), width=400)
    print_summary(console, kind, content, "en", out)
    return console.file.getvalue()


def clean_run():
    return {**copy.deepcopy(result("binary").content), "findings": []}


def finding(severity, message="Something is off.", code="other", **evidence):
    return {"code": code, "evidence": evidence, "severity": severity, "message": message, "remedy": "Mend it."}


def test_a_run_prints_what_a_reader_needs_to_act():
    content = result("binary").content
    text, estimate = summary("run", content, Path("out")), content["test"]["metrics"]["roc_auc"]
    assert f"{estimate['value']:.3f} (95% interval {estimate['low']:.3f} to {estimate['high']:.3f}" in text
    wanted = ("Baseline", "0.500", f"{content['threshold']['value']:.3f}", "At 0.5", content["winner"]["name"])
    for part in (*wanted, content["positive_reason"], "Left out", str(Path("out", "report.html"))):
        assert part in text
    for name in (KOREAN, MARKUP, f"{STYLED} id"):
        assert name in text


@pytest.mark.parametrize("name", MAKERS)
def test_every_summary_fits_a_screen(name):
    text = summary(result(name).kind, result(name).content)
    assert len(text.splitlines()) <= 30
    assert "--out" in text


def test_escape_sequences_in_a_name_are_shown_and_not_obeyed():
    text = summary("run", {**clean_run(), "target": "y\x1b[2J\x9b"})
    assert "y\\x1b[2J\\x9b" in text
    assert "\x1b" not in text


def test_only_a_tested_model_without_warnings_gets_a_yes():
    content = clean_run()
    assert verdict_of("run", content).tone == "good"
    assert verdict_of("run", {**content, "findings": [finding("info")]}).tone == "good"
    assert verdict_of("run", {**content, "findings": [finding("warning")]}).headline.startswith("With care.")
    assert verdict_of("run", {**content, "findings": [finding("critical")]}).headline.startswith("Not yet.")
    assert verdict_of("run", {**content, "requirements": [{"met": False}]}).headline.startswith("No.")
    assert verdict_of("run", {**content, "test": None}).headline.endswith("has not been tested.")


def test_a_lead_that_the_test_does_not_confirm_is_no_yes():
    content = clean_run()
    content["test"]["beats_baseline"] = False
    assert "could be chance" in verdict_of("run", content).headline
    content["test"]["metrics"]["roc_auc"]["value"] = 0.49
    assert verdict_of("run", content).headline.startswith("No.")


def test_a_real_but_slight_lead_is_no_yes():
    content = clean_run()
    content["test"]["metrics"]["roc_auc"] |= {"value": 0.54, "low": 0.53, "high": 0.55}
    assert "only a little better" in verdict_of("run", content).headline


def test_a_model_that_is_mostly_wrong_is_no_yes():
    content = clean_run()
    content["test"]["metrics"]["accuracy"]["value"] = 0.04
    assert "most of its answers are wrong" in verdict_of("run", content).headline


def test_noise_is_headed_nothing_beats_the_baseline():
    assert verdict_of("run", result("noise").content).headline == "No. Nothing beats the baseline."


@pytest.mark.parametrize(
    ("code", "headline"),
    [("every_candidate_failed", "No. No model could be scored."), ("too_few_rows_to_compare", "Not on this evidence.")],
)
def test_a_comparison_that_could_not_be_made_is_not_headed_as_lost(code, headline):
    content = {**result("noise").content, "findings": [finding("critical", code=code)]}
    assert headline in summary("run", content)
    assert verdict_of("run", content).tone == "critical"


def test_without_test_labels_the_figure_is_the_corrected_estimate():
    content = clean_run()
    content["test"], content["winner"]["expected"]["value"] = None, 0.612
    verdict = verdict_of("run", content)
    assert (verdict.tiles[0].title, verdict.tiles[0].value) == ("Expected ROC AUC", "0.612")
    assert "no labelled test rows" in verdict.sentences[0]


def test_every_serious_finding_is_on_the_first_screen():
    findings = [finding("critical", f"Fault {place}.") for place in range(5)] + [finding("warning")]
    verdict = verdict_of("run", {**clean_run(), "findings": findings})
    assert (verdict.concerns, verdict.others) == (findings[:5], findings[5:])
    assert verdict.more.startswith("More warnings: 1.")


@pytest.mark.parametrize(
    ("name", "code", "words"),
    [
        ("grouped", "group_found", "Each subject stays on one side"),
        ("drifting", "time_found", "in time order"),
        ("leaking", "leak_copy", "so it was left out"),
    ],
)
def test_what_was_dealt_with_is_told_however_many_warnings_there_are(name, code, words):
    made = dealt_with(name)
    (found,) = (each for each in made.content["findings"] if each["code"] == code)
    warnings = [finding("warning", f"Fault {place}.") for place in range(4)]
    content = {**made.content, "findings": [*warnings, {**found, "severity": "info"}, finding("info")]}
    assert words in found["message"]
    assert summary("run", content).count(found["message"]) == 1
    page = html.unescape(render_page("run", content, made.details, "en"))
    assert page.count(found["remedy"]) == page[: page.index("<details>")].count(found["remedy"]) == 1
    assert verdict_of("run", content).more == "More warnings: 1. Minor notes: 1."


@pytest.mark.parametrize("code", ["scored_groups", "scored_time"])
def test_ties_that_score_found_are_told(code):
    content = {**result("score").content, "findings": [finding("info", "Rows are tied.", code)]}
    assert "Rows are tied." in summary("score", content)


def test_copies_reach_the_first_screen_unless_they_are_few():
    for rows, shown in ((1, 0), (50, 1)):
        verdict = verdict_of("run", {**clean_run(), "findings": [finding("info", code="copies", rows=rows, total=500)]})
        assert (verdict.tone, len(verdict.concerns), len(verdict.others)) == ("good", shown, 1 - shown)


def test_every_code_that_counts_as_dealt_with_exists():
    source = "".join(file.read_text("utf-8") for file in Path(heldout.__file__).parent.rglob("*.py"))
    assert {code for code in DEALT_WITH if f'code="{code}"' not in source} == set()


@pytest.mark.parametrize("language", ["en", "ko"])
@pytest.mark.parametrize("width", [40, 80])
def test_no_line_of_a_summary_ends_in_padding(language, width):
    console = Console(file=io.StringIO(), width=width)
    print_summary(console, "run", result("binary").content, language, None)
    assert [line for line in console.file.getvalue().splitlines() if line != line.rstrip()] == []


def test_flipped_scores_get_a_no():
    table = predictions()
    flipped = heldout.score({"y": table["y"], "p": 1 - table["good"]}, truth="y", score="p")
    assert verdict_of("score", flipped.content).headline.startswith("No.")


def test_score_prints_each_metric_that_was_asked_for():
    scored = heldout.score(predictions(), truth="y", score="good", metric=["brier", "mcc"])
    text = summary("score", scored.content)
    for estimate in scored.content["models"][0]["metrics"].values():
        assert f"{estimate['value']:.3f}" in text


@pytest.mark.parametrize(("threshold", "words"), [(1.0, "flags no rows"), (0.0, "flags every row")])
def test_a_model_that_gives_every_row_one_answer_is_no_yes(threshold, words):
    content = heldout.score(predictions(), truth="y", score="good", threshold=threshold).content
    assert words in verdict_of("score", {**content, "findings": []}).headline


@pytest.mark.parametrize(("without", "answer"), [(-0.7, "Yes"), (-0.55, "Not on this evidence."), (-0.5, "No.")])
def test_profit_is_shown_and_must_beat_using_no_model(without, answer):
    content = clean_run()
    content["test"]["metrics"]["profit"] = {"value": -0.5, "low": -0.6, "high": -0.4, "method": "t"}
    content["test"]["profit_without_model"] = {"value": without}
    assert verdict_of("run", content).headline.startswith(answer)
    page = render_page("run", content, result("binary").details, "en")
    for text in (summary("run", content), page[: page.index('<section id="performance"')]):
        assert "95% interval -0.600 to -0.400" in text
        assert f"flagging everybody or nobody: {without:.3f}" in text


@pytest.mark.parametrize("group", [None, "patient"])
def test_a_comparison_is_told_in_full_in_the_terminal_and_the_methods(group):
    table = predictions() | ({group: [row // 2 for row in range(600)]} if group else {})
    scored = heldout.score(table, truth="y", score=["good", "poor"], group=group)
    (gap,) = (each["difference"] for each in scored.content["comparisons"] if each["metric"] == "roc_auc")
    told = f"{gap['value']:.3f} (95% interval {gap['low']:.3f} to {gap['high']:.3f}; {gap['method']}), p < 0.001."
    for text in (summary("score", scored.content), html.unescape(scored.to_html()).partition('id="methods"')[2]):
        assert f'"good" minus that of "poor" was {told}' in text
        assert ('rows with the same "patient"' in text) == bool(group)


def test_a_baseline_winner_claims_no_columns():
    content = heldout.run(curve(), "y", **{**QUICK, "model": "baseline"}).content
    assert content["winner"]["family"] == "baseline"
    assert "Columns used" not in " ".join(verdict_of("run", content).tiles[-1].notes)


def test_predictions_for_an_unlabelled_test_file_are_named():
    content = heldout.run(curve(), "y", test={"x": curve(30)["x"] / 2}, **QUICK).content
    assert "test_predictions.csv" in summary("run", content)
    for name in ("binary", "korean"):
        assert "test_predictions.csv" not in summary("run", result(name).content)


def test_the_terminal_gives_the_design_with_training_beside_validation():
    content = clean_run()
    content["design"] |= {"validation": "kfold", "folds": 4, "repeats": 1, "group": "shop"}
    content["winner"]["validation"]["value"], content["winner"]["train"] = 0.7, 0.9
    assert '4-fold cross-validation, grouped by "shop": 0.700 (training: 0.900)' in summary("run", content)


def test_mape_has_its_percent_sign():
    scored = heldout.score(
        {"y": [100.0, 200.0] * 20, "p": [110.0, 230.0] * 20}, truth="y", predicted="p", task="regression", metric="mape"
    )
    assert "12.50% (95% interval" in summary("score", scored.content)
    assert "12.50" not in scored.to_html().partition("<main")[2].partition("<script")[0].replace("12.50%", "")


def test_rounding_never_claims_perfection():
    assert [number(value) for value in (0.99996, 1.0, 0.8404, 0.00004, 26512.3)] == [
        "0.99996",
        "1",
        "0.840",
        "4e-05",
        "26,512",
    ]
    assert [percent(value) for value in (0.9996, 1, 0.0004, 0, 0.5)] == ["99.96%", "100%", "0.04%", "0%", "50%"]
