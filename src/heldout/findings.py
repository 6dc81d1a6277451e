"""Something the user should know about their data or result, with its evidence and a remedy."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from heldout.messages import say

Severity = Literal["critical", "warning", "info"]
SEVERITIES: tuple[Severity, ...] = ("critical", "warning", "info")


@dataclass(frozen=True)
class Finding:
    """One thing that a check saw."""

    code: str
    severity: Severity
    message: str
    remedy: str
    columns: tuple[str, ...] = ()
    evidence: Mapping[str, Any] = field(default_factory=dict)

    def to_dict(self) -> dict[str, Any]:
        return {**vars(self), "columns": list(self.columns), "evidence": dict(self.evidence)}


@dataclass(frozen=True)
class Rule:
    """A kind of finding, declared at module level beside the check that raises it. The manual lists these records.

    `message` and `remedy` are templates for `say`, filled from the evidence. `when` is for the manual.
    """

    code: str
    severity: Severity
    when: str
    message: str
    remedy: str

    def found(self, columns: Iterable[str] = (), /, **evidence: Any) -> Finding:
        message, remedy = say(self.message, **evidence), say(self.remedy, **evidence)
        return Finding(self.code, self.severity, message, remedy, tuple(columns), evidence)


def worst_first(findings: Iterable[Finding]) -> list[dict[str, Any]]:
    """The `findings` list of a result."""
    return [finding.to_dict() for finding in sorted(findings, key=lambda finding: SEVERITIES.index(finding.severity))]
