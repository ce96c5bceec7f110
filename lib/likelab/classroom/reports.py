"""What `likelab grade` writes for people to read, once the marks are in the gradebook."""

from __future__ import annotations

import csv
import io
from pathlib import Path

from likelab.classroom.feedback import write_feedback
from likelab.classroom.overview import class_report
from likelab.classroom.results import ClassResults
from likelab.files import write_atomically


def write_reports(root: Path, results: ClassResults) -> list[Path]:
    """Write every report on a lesson, and return where they are."""
    table = root / "grades" / f"{results.lesson.name}.csv"
    write_atomically(table, grades_table(results).encode("utf-8"))
    report = root / "reports" / f"{results.lesson.name}.html"
    write_atomically(report, class_report(results))
    return [table, report, write_feedback(root, results)]


def grades_table(results: ClassResults) -> str:
    lesson, text = results.lesson, io.StringIO()
    names = [item.name for item in (*lesson.exercises, *lesson.written)]
    table = csv.writer(text)
    table.writerow(
        ["student", "name", "status", "auto_score", "auto_max", "written_score", "written_max"]
        + ["notes", "flags", *(f"points:{name}" for name in names)]
    )
    for student in results.students:
        scores = student.scores
        written = None if student.unmarked else student.written_score
        table.writerow(
            [as_text(student.entry.student), as_text(student.entry.name), student.status]
            + [*map(_number, (student.auto_score, lesson.auto_max, written, lesson.written_max))]
            + [as_text(" ".join(student.notes)), as_text(" ".join(student.flags))]
            + [_number(scores.get(name)) for name in names]
        )
    return text.getvalue()


def as_text(cell: str) -> str:
    """A spreadsheet takes a cell that begins like a formula for one, unless a quote comes first."""
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell


def _number(value: float | None) -> str:
    return "" if value is None else f"{value:g}"
