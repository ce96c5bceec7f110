"""What `nbgrader export` runs in a class folder."""

import csv
from typing import Any

from nbgrader.api import Gradebook, MissingEntry
from nbgrader.plugins import ExportPlugin

from likelab.classroom.reports import as_text

COLUMNS = """
    assignment duedate timestamp student_id last_name first_name email
    raw_score late_submission_penalty score max_score
""".split()  # noqa: SIM905


class Export(ExportPlugin):
    """nbgrader's own columns. Where it would write 0 for work never marked, this writes nothing."""

    def export(self, gradebook: Gradebook) -> None:
        lessons, students = set(map(str, self.assignment)), set(map(str, self.student))
        rows = [
            _row(gradebook, lesson, student)
            for lesson in gradebook.assignments
            if not lessons or lesson.name in lessons
            for student in gradebook.students
            if not students or student.id in students
        ]
        path = self.to or "grades.csv"
        self.log.info("Exporting grades to %s", path)
        with open(path, "w", encoding="utf-8", newline="") as file:
            table = csv.DictWriter(file, COLUMNS)
            table.writeheader()
            table.writerows(rows)


def _row(gradebook: Gradebook, lesson: Any, student: Any) -> dict[str, Any]:
    row = {"assignment": lesson.name, "duedate": lesson.duedate, "max_score": lesson.max_score}
    row["student_id"] = as_text(student.id)
    for field in "last_name", "first_name", "email":
        row[field] = as_text(getattr(student, field) or "")
    try:
        work = gradebook.find_submission(lesson.name, student.id)
    except MissingEntry:
        return row
    return row | {
        "timestamp": work.timestamp,
        "raw_score": work.score,
        "late_submission_penalty": work.late_submission_penalty,
        "score": max(0.0, work.score - work.late_submission_penalty),
    }
