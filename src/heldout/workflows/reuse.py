"""Count how often an output folder has judged other settings on the same test rows."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

from heldout.findings import Finding, Rule
from heldout.workflows.outputs import state_folder
from heldout.workflows.setup import Part

TEST_REUSED = Rule(
    code="test_reused",
    severity="warning",
    when="The output folder has already judged other settings on the same test rows.",
    message="This folder has already judged other settings on these same test rows; earlier tries: {count:,}. "
    "If you keep whichever scored best on them, its test score flatters.",
    remedy="Choose among settings by the validation score, with --test-size 0 or without looking at the test score, "
    "and confirm the final choice on fresh rows.",
)


@dataclass(frozen=True)
class Ledger:
    """One empty file per pair of test rows and settings, named by their hashes."""

    folder: Path
    rows: str
    settings: str

    def findings(self) -> list[Finding]:
        earlier = {path.name for path in self.folder.glob(f"{self.rows}-*")} - {f"{self.rows}-{self.settings}"}
        return [TEST_REUSED.found(count=len(earlier))] if earlier else []

    def record(self) -> None:
        self.folder.mkdir(exist_ok=True)
        (self.folder / f"{self.rows}-{self.settings}").touch()


def open_ledger(out: Path | None, test: Part | None, key: str) -> Ledger | None:
    """Test rows are known by their place and their truth, so that a new column does not make them new."""
    if out is None or test is None or test.rows is None:
        return None
    rows = hashlib.sha256(test.numbers.tobytes() + test.rows.truth.tobytes()).hexdigest()
    return Ledger(state_folder(out) / "tested", rows[:16], key[:16])
