"""The charts of a result, for Python users."""

from heldout.arrays import Record
from heldout.report.chart import Chart
from heldout.report.outline import sections_of

__all__ = ["Chart", "charts_of"]


def charts_of(kind: str, content: Record, details: Record, language: str) -> dict[str, Chart]:
    """Every chart of the report by name, in the order of the page."""
    sections = sections_of(kind, content, details)
    return {chart.name: chart.spoken(language) for section in sections for chart in section.charts()}
