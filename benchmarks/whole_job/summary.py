"""Stored measurements -> Markdown tables."""

from statistics import fmean, geometric_mean

from benchmarks.whole_job.measure import stored

REFERENCE = "autogluon"


def print_summary(jobs, tools):
    """`jobs` maps a table's name to its splits. Ratios compare the splits that both tools finished."""
    _print_table(
        "Test loss (log loss or RMSE) / seconds / peak MB, mean over seeds",
        ["Table", *tools],
        [[name, *(_means(tool, splits) for tool in tools)] for name, splits in jobs.items()],
    )
    ratios = {
        tool: {name: ratio for name, splits in jobs.items() if (ratio := _ratios(tool, splits))}
        for tool in tools
        if tool != REFERENCE
    }
    ratios = {tool: by_table for tool, by_table in ratios.items() if by_table}
    if not ratios:
        return
    _print_table(
        "Against AutoGluon: test loss / times faster",
        ["Table", *ratios],
        [[name, *(_against(by_table.get(name)) for by_table in ratios.values())] for name in jobs],
    )
    _print_table(
        "Against AutoGluon, over all tables",
        ["Tool", "Tables", "Times faster", "Memory", "Mean loss", "Regression", "Worst table"],
        [[tool, *_overall(by_table, jobs)] for tool, by_table in ratios.items()],
    )


def _means(tool, splits):
    found = [figures for job in splits if (figures := stored(tool, job))]
    if not found:
        return "-"
    loss, seconds, megabytes = (fmean(each[key] for each in found) for key in ("loss", "seconds", "megabytes"))
    partial = f" ({len(found)} of {len(splits)} seeds)" if len(found) < len(splits) else ""
    return f"{loss:.5g} / {seconds:.1f} / {megabytes:.0f}{partial}"


def _ratios(tool, splits):
    pairs = [pair for job in splits if all(pair := (stored(tool, job), stored(REFERENCE, job)))]
    keys = ("loss", "seconds", "megabytes") if pairs else ()
    return {key: sum(own[key] for own, _ in pairs) / sum(peer[key] for _, peer in pairs) for key in keys}


def _against(ratio):
    return f"{ratio['loss'] - 1:+.1%} / {1 / ratio['seconds']:.1f}x" if ratio else "-"


def _overall(by_table, jobs):
    excess = {name: ratio["loss"] - 1 for name, ratio in by_table.items()}
    regression = [value for name, value in excess.items() if jobs[name][0].task == "regression"]
    worst = max(excess, key=excess.get)
    return [
        f"{len(by_table)} of {len(jobs)}",
        f"{1 / geometric_mean(ratio['seconds'] for ratio in by_table.values()):.1f}x",
        f"{geometric_mean(ratio['megabytes'] for ratio in by_table.values()):.0%}",
        f"{fmean(excess.values()):+.1%}",
        f"{fmean(regression):+.1%}" if regression else "-",
        f"{excess[worst]:+.1%} ({worst})",
    ]


def _print_table(title, head, rows):
    print(f"\n{title}\n")
    for row in (head, ["---"] * len(head), *rows):
        print("|", " | ".join(row), "|")
