"""Time heldout and its peers as whole processes on the same 75/25 splits. Linux and macOS.

    python -m benchmarks.whole_job tables.json churn.csv:Churn --run autogluon quick standard --seeds 0 1 2

A manifest is a JSON list of {"file", "target"} with optional "task", "separator", "encoding", "header" and "drop".
Measurements stay in the work folder: each call runs the tools it names and prints all that are there.
"""

import argparse
import json
import tempfile
from pathlib import Path

from benchmarks.whole_job.measure import measure, stored
from benchmarks.whole_job.summary import print_summary
from benchmarks.whole_job.tables import list_tables, write_split
from benchmarks.whole_job.tools import TOOLS


def parse_arguments():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    add = parser.add_argument
    add("tables", nargs="+", help="JSON manifests, or FILE:TARGET[:TASK]")
    add("--folder", type=Path, help="where a manifest's files are (default: beside it)")
    add("--drops", type=Path, default=Path(__file__).with_name("drops.json"), help="JSON: file -> columns no tool sees")
    add("--only", nargs="+", default=[""], help="keep the tables whose names hold one of these")
    add("--skip", nargs="+", default=[], help="leave out the tables whose names hold one of these")
    add("--seeds", nargs="+", type=int, default=[0])
    add("--run", nargs="*", choices=TOOLS, default=["autogluon", "standard"], help="peers, and heldout by effort")
    add("--missing", action="store_true", help="run only what has no measurement yet")
    add("--work", type=Path, default=Path(tempfile.gettempdir()) / "whole_job")
    return parser.parse_args()


def main():
    given = parse_arguments()
    tables = list_tables(given.tables, given.folder, json.loads(given.drops.read_text("utf-8")))
    jobs = {
        table.name: [write_split(table, seed, given.work) for seed in given.seeds]
        for table in tables
        if any(part in table.name for part in given.only) and not any(part in table.name for part in given.skip)
    }
    every = [job for same_seed in zip(*jobs.values(), strict=True) for job in same_seed]
    for job in every:
        for tool in given.run:
            if not (given.missing and stored(tool, job)):
                measure(tool, job, given.work)
    print_summary(jobs, [tool for tool in TOOLS if any(stored(tool, job) for job in every)])


main()
