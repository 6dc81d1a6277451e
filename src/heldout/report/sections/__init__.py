"""The parts of a report. Each module turns one part of a result into blocks."""
