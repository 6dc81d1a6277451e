"""How a run split its rows."""

from heldout.arrays import Record
from heldout.messages import say
from heldout.report import drawing as draw
from heldout.report.blocks import Section, section
from heldout.report.chart import Chart

ROLES = {
    "train": (say("Training"), draw.SKY),
    "validation": (say("Validation"), draw.BLUE),
    "test": (say("Test"), draw.ORANGE),
    "unused": (say("Not used"), draw.GREY),
}


def design_section(content: Record, picture: Record) -> Section:
    """The picture of the splits."""
    return section("design", say("Design"), design_sentences(content), [_splits(content, picture)])


def design_sentences(content: Record) -> list[str | None]:
    """The design in words, which the methods paragraph uses too."""
    design, rows = content["design"], content["rows"]
    counts = {"folds": design["folds"], "train": rows["train"]}
    ways = {
        "kfold": say("Candidates were compared by {folds}-fold cross-validation on {train:,} training rows.", **counts),
        "holdout": say("Candidates were compared on a part held out of {train:,} training rows.", **counts),
        "loocv": say("Candidates were compared by leave-one-out validation on {train:,} training rows.", **counts),
        "expanding": say(
            "Candidates were compared on {folds} expanding windows over {train:,} training rows.", **counts
        ),
        "sliding": say("Candidates were compared on {folds} sliding windows over {train:,} training rows.", **counts),
        "nested": say("The search was checked by nested {folds}-fold validation on {train:,} training rows.", **counts),
    }
    repeated = say("The splits were drawn {repeats} times.", repeats=design["repeats"])
    tested = say("{test:,} test rows were put aside first and played no part in any choice.", test=rows["test"])
    return [
        tested if rows["test"] else say("No rows were put aside for a test."),
        ways[design["validation"]],
        repeated if design["repeats"] > 1 else None,
        design["group"]
        and say('Rows with the same "{column}" stayed on one side of each split.', column=design["group"]),
        design["time"] and say('Rows were put in time order by "{column}".', column=design["time"]),
    ]


def design_phrase(design: Record) -> str:
    """The design in a few words, for the terminal."""
    folds = design["folds"]
    phrase = {
        "kfold": say("{folds}-fold cross-validation", folds=folds),
        "holdout": say("Held-out part"),
        "loocv": say("Leave-one-out"),
        "expanding": say("{folds} expanding windows", folds=folds),
        "sliding": say("{folds} sliding windows", folds=folds),
        "nested": say("Nested {folds}-fold validation", folds=folds),
    }[design["validation"]]
    if design["repeats"] > 1:
        phrase = say("{design}, {repeats} times", design=phrase, repeats=design["repeats"])
    if design["group"]:
        phrase = say('{design}, grouped by "{column}"', design=phrase, column=design["group"])
    if design["time"]:
        phrase = say('{design}, in order of "{column}"', design=phrase, column=design["time"])
    return phrase


def _splits(content: Record, picture: Record) -> Chart:
    rows = [
        {**stretch, "split": say("Split {number}", number=band["fold"] + 1), "role": ROLES[stretch["role"]][0]}
        for band in picture["bands"]
        for stretch in band["stretches"]
    ]
    present = dict(role for role in ROLES.values() if any(row["role"] == role[0] for row in rows))
    first = {key: picture["bands"][0][key] for key in ("train", "validation")}
    if picture["order"] == "time":
        axis = say('Rows, from earliest to latest "{column}"', column=content["design"]["time"])
        caption = say(
            "Each split learns from the past and is scored on what follows: the first learns from {train:,} rows "
            "and is scored on {validation:,}.",
            **first,
        )
    else:
        axis = say("Rows, sorted by the split that validates them")
        if content["design"]["group"]:
            axis = say('Rows, in whole groups of "{column}"', column=content["design"]["group"])
        caption = say(
            "Each split is scored on rows that it did not learn from: the first learns from {train:,} rows "
            "and is scored on {validation:,}.",
            **first,
        )
    drawing = draw.mark(
        "bar",
        {"height": {"band": 0.8}},
        x=draw.amount("start", axis, {"grid": False}, domain=[0, picture["rows"]], nice=False),
        x2=draw.field("end"),
        y=draw.names("split"),
        color=draw.keyed("role", present, list(present.values())),
    )
    fields = {"split": say("Split"), "role": say("Role"), "start": say("From"), "end": say("To")}
    size = draw.bands(len(picture["bands"]), 26)
    return Chart("splits", say("How the rows were split"), caption, fields, rows, {**drawing, **size}, wide=True)
