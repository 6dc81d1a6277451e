"""Values computed by pROC, ROCR, yardstick and base R."""

import json
import math
from functools import cache

import numpy as np
import polars as pl
import pytest

import heldout
from heldout import metrics
from heldout.metrics.distributions import Z, t_quantile
from heldout.metrics.intervals import wilson
from heldout.metrics.paired import mcnemar_p
from heldout.metrics.predictions import Predictions, Sampling
from heldout.metrics.records import METRICS
from heldout.metrics.spread import spread_of

KEYS = {
    "auc": "roc_auc",
    "sensitivity": "recall",
    "partial_auc_mcclish": "partial_auc",
    "auc_hand_till": "roc_auc_hand_till",
    "auc_one_vs_rest_macro": "roc_auc_macro",
    "auc_one_vs_rest_weighted": "roc_auc_weighted",
}
# Other methods than ours, or figures of a fitted model, which the tests of fitting check.
NOT_OFFERED = (
    "clopper_pearson",
    "_midpoint",
    "mcnemar_chi2",
    "mcnemar_p",
    "squared_correlation",
    "loocv",
    "polynomial",
)


@cache
def scored(path, truth, option, names, positive, profit=None):
    return heldout.score(path, truth=truth, positive=positive, profit=profit, **{option: names}).to_dict()


def delong(frame, entry, *roles):
    """The variance of the first model's AUC, less the second's if there is one."""
    truth = (frame[entry["columns"]["truth"]].cast(pl.String) == str(entry["positive"])).to_numpy()
    scores = [frame[entry["columns"][role]].cast(pl.Float64).to_numpy() for role in roles]
    first, *second = [
        METRICS["roc_auc"].influence(Predictions("binary", truth, each), len(roles) > 1) for each in scores
    ]
    return spread_of(type(first)(first.values - second[0].values) if second else first, Sampling()).variance


def least_squares(frame, entry):
    truth, features = frame[entry["columns"]["target"]].to_numpy(), entry["columns"]["features"]
    matrix = np.column_stack([np.ones(len(truth)), frame.select(features).to_numpy()])
    fitted = matrix @ np.linalg.lstsq(matrix, truth)[0]
    key = entry["quantity"].removeprefix("lm_").removeprefix("training_")
    return getattr(metrics, key)(truth, fitted, predictors=len(features))


def ours(entry, folder):
    quantity, columns = entry["quantity"], entry["columns"]
    if quantity == "proportion_wilson_ci":
        return wilson(entry["successes"] / entry["trials"], entry["trials"])
    path = folder / entry["file"]
    frame = pl.read_csv(path, infer_schema_length=None)
    if quantity.startswith("lm_"):
        return least_squares(frame, entry)
    option = "probability" if "probabilities" in columns else "score" if "score" in columns else "predicted"
    names = columns.get("probabilities") or [columns[role] for role in (option, f"{option}2") if role in columns]
    profit = f"fp={-entry['cost_fp']},fn={-entry['cost_fn']}" if "cost_fp" in entry else None
    result = scored(path, columns["truth"], option, tuple(names), entry["positive"], profit)
    model = result["models"][0]
    found = model["metrics"].get(KEYS.get(name := quantity.removesuffix("_wilson_ci"), name))
    if found:
        return [found["low"], found["high"]] if quantity.endswith("_ci") else found["value"]
    if quantity.startswith(("youden", "closest")):
        field = {"score": "value", "sensitivity": "recall", "specificity": "specificity"}[quantity.split("_")[-1]]
        return model["thresholds"][quantity.split("_")[0]][field]
    compared = {each["metric"]: each for each in result["comparisons"]}
    match quantity:
        case "auc_delong_variance":
            return delong(frame, entry, "score")
        case "auc_delong_ci":  # pROC's is on the plain scale; the variance behind our logit interval is read back
            auc, low = (model["metrics"]["roc_auc"][end] for end in ("value", "low"))
            error = math.log(auc / (1 - auc) * (1 - low) / low) * auc * (1 - auc) / Z
            half = t_quantile((1 + entry["level"]) / 2, math.inf) * error
            return [auc - half, auc + half]
        case "partial_auc_raw":
            return 0.02 + 0.18 * (2 * model["metrics"]["partial_auc"]["value"] - 1)
        case "min_cost_per_row":
            return -model["thresholds"]["profit"]["profit"]
        case "delong_paired_z":
            return compared["roc_auc"]["difference"]["value"] / delong(frame, entry, "score", "score2") ** 0.5
        case "delong_paired_p":
            return compared["roc_auc"]["p_value"]
        case "delong_paired_difference_ci":
            return [compared["roc_auc"]["difference"][end] for end in ("low", "high")]
        case "delong_covariance":
            apart = delong(frame, entry, "score") + delong(frame, entry, "score2")
            return (apart - delong(frame, entry, "score", "score2")) / 2
        case "mcnemar_exact_p":
            assert compared["accuracy"]["p_value"] == mcnemar_p(entry["only_first_right"], entry["only_second_right"])
            return compared["accuracy"]["p_value"]
        case "confusion_tp_fp_fn_tn":
            return [model["confusion"][cell] for cell in ("tp", "fp", "fn", "tn")]
        case "auc_one_vs_rest":
            return next(each["roc_auc"]["value"] for each in model["per_class"] if each["label"] == entry["class"])
        case "brier_halved":
            return model["metrics"]["brier"]["value"] / 2
        case "mape_percent":  # R drops the rows whose truth is 0; we refuse to
            assert model["metrics"]["mape"]["value"] is None
            kept = frame.filter(pl.col(columns["truth"]) != 0)
            return metrics.mape(kept[columns["truth"]], kept[columns["predicted"]])
    raise AssertionError(f"{quantity} is neither checked nor listed as not offered")


def test_every_reference_value(shared):
    folder = shared / "reference"
    entries = json.loads((folder / "expected.json").read_text("utf-8"))
    offered = [each for each in entries if not any(word in each["quantity"] for word in NOT_OFFERED)]
    wrong = [
        (entry["file"], entry["columns"], entry["quantity"], value, entry["value"])
        for entry in offered
        if (value := ours(entry, folder)) != pytest.approx(entry["value"], rel=1e-9, abs=1e-12)
    ]
    assert not wrong
    assert len(offered) > 200
