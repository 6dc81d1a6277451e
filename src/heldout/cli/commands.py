"""The commands. Each hands its options to the Python function of the same name and prints what comes back."""

import sys
from collections.abc import Callable, Mapping
from contextlib import nullcontext
from dataclasses import fields
from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

import heldout
from heldout.cli.display import console_for, showing_progress
from heldout.cli.parameters import GROUPS, options_of
from heldout.cli.shortcuts import light_imports
from heldout.options.base import Options
from heldout.options.exploring import DriftOptions, ExploreOptions
from heldout.options.judging import ScoreOptions
from heldout.options.predicting import PredictOptions
from heldout.options.reading import ReadOptions
from heldout.options.running import RunOptions

Model = Annotated[Path, Parameter(help="A model.heldout file.")]
Table = Annotated[Path, Parameter(help="A CSV or other delimited text file, a Parquet file or a workbook.")]
Json = Annotated[
    bool, Parameter(help="Print the result as JSON and nothing else.", group=GROUPS["Output"], show_default=False)
]

NOT_FOR_DEMO = {"target", "test", *(each.name for each in fields(ReadOptions))} - {"config"}


@options_of(RunOptions)
def run(table: Table, /, *, json: Json = False, **given: Any) -> int:
    """Compare models on a table, choose one, test it once and write the report.

    The files go to the folder heldout-run unless --out names another.

        heldout run churn.csv --target Churn
        heldout run loans.xlsx --target default --profit tp=0,fp=-1,fn=-5,tn=0
        heldout run train.csv --target price --test test.csv --effort thorough
    """
    return _report("run", [table], _settle(RunOptions, given, "heldout-run"), json)


@options_of(ScoreOptions)
def score(table: Table, /, *, json: Json = False, **given: Any) -> int:
    """Judge predictions that were made anywhere.

    Nothing is written unless --out names a folder.

        heldout score preds.csv --truth y --score p
        heldout score preds.csv --truth y --score old --score new --out comparison
        heldout score preds.csv --truth y --score p --require 'roc_auc.low>=0.8'
    """
    return _report("score", [table], _settle(ScoreOptions, given), json)


@options_of(PredictOptions)
def predict(model: Model, table: Table, /, *, json: Json = False, **given: Any) -> int:
    """Apply a saved model to new rows.

    CSV goes to standard output unless --out names a file. --json then prints a record of the job.

        heldout predict heldout-run/model.heldout new.csv --out predictions.csv
    """
    options = _settle(PredictOptions, given)
    # A model of plain data needs neither package; a user's own estimator may need both.
    imports = nullcontext() if options.get("trust") else light_imports("pandas", "sklearn")
    with imports, showing_progress(bar="out" in options):
        from heldout.workflows.predict import write_predictions

        record = write_predictions(model, table, None if json else sys.stdout.buffer, **options)
    if json:
        _print_json(heldout.Result("predict", record, dict))
    return 0


@options_of(ExploreOptions)
def explore(table: Table, /, *, json: Json = False, **given: Any) -> int:
    """Describe every column of a table.

    The report goes to the folder heldout-explore unless --out names another.

        heldout explore churn.csv --target Churn
    """
    return _report("explore", [table], _settle(ExploreOptions, given, "heldout-explore"), json)


@options_of(DriftOptions)
def drift(
    reference: Annotated[Path, Parameter(help="The table that sets the norm, such as the training rows.")],
    recent: Annotated[Path, Parameter(help="The table to compare with it.")],
    /,
    *,
    json: Json = False,
    **given: Any,
) -> int:
    """Check whether recent rows still look like earlier ones.

    Nothing is written unless --out names a folder.

        heldout drift train.csv recent.csv
    """
    return _report("drift", [reference, recent], _settle(DriftOptions, given), json)


@options_of(RunOptions, without=NOT_FOR_DEMO)
def demo(*, json: Json = False, **given: Any) -> int:
    """Run on scikit-learn's breast-cancer table.

    The files go to the folder heldout-demo unless --out names another.

        heldout demo
    """
    return _report("demo", [], _settle(RunOptions, given, "heldout-demo"), json)


COMMANDS: tuple[Callable[..., int], ...] = (run, score, predict, explore, drift, demo)


def _settle(record: type[Options], given: Mapping[str, Any], folder: str | None = None) -> dict[str, Any]:
    """Check the options before any heavy import, with the configuration file read and the default folder under it."""
    options = record.of(given).changed()
    options.pop("config", None)
    return options if folder is None else {"out": Path(folder), **options}


def _report(name: str, tables: list[Path], options: dict[str, Any], json: bool) -> int:
    with light_imports("pandas"), showing_progress():
        result = getattr(heldout, name)(*tables, **options)
    if json:
        _print_json(result)
    else:
        from heldout.report.terminal import print_summary

        print_summary(console_for(sys.stdout), result.kind, result.content, result.language, options.get("out"))
    return int(not all(each["met"] for each in result.content.get("requirements") or ()))


def _print_json(result: "heldout.Result") -> None:
    sys.stdout.buffer.write(result.to_json().encode(errors="replace"))  # UTF-8, whatever the terminal's encoding
