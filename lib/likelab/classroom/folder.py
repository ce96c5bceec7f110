"""The class folder: a standard nbgrader course directory, with a few files of our own."""

from __future__ import annotations

import secrets
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from likelab.errors import LikelabError
from likelab.files import write_atomically

CONFIG = '''"""Lets formgrader and stock nbgrader commands run from this folder."""

from pathlib import Path

c = get_config()
c.CourseDirectory.root = str(Path(__file__).resolve().parent)
c.HTMLExporter.preprocessors = ["likelab.classroom.autograded.show_schemes"]
c.ExportApp.plugin_class = "likelab.classroom.stock.Export"
'''
SOURCE_NOTE = "Formgrader lists a lesson only if this folder exists. Grade with `likelab grade`.\n"


@dataclass(frozen=True)
class ClassFolder:
    root: Path
    lesson: str

    def autograded(self, student: str) -> Path:
        return self.root / "autograded" / student / self.lesson / f"{self.lesson}.ipynb"

    def received(self, student: str) -> Path:
        """A copy of the files that were marked, for when the lesson is corrected."""
        return self.root / "received" / self.lesson / student

    def seed(self) -> int:
        """The secret from which this class's inputs are drawn, the same at every grading."""
        path = self.root / "secret-seed"
        if not path.exists():
            write_atomically(path, f"{secrets.randbits(64)}\n".encode("ascii"))
        if not (digits := path.read_bytes().strip()).isdigit():
            raise LikelabError(f"{path} should hold one whole number. Delete it to draw a new one.")
        return int(digits)

    @contextmanager
    def opened(self) -> Iterator[None]:
        """Create what is not yet there, and keep out a second `likelab grade` meanwhile."""
        if not self.root.exists():
            self.root.mkdir(0o700, parents=True)  # on a shared server, students have accounts too
            write_atomically(self.root / ".gitignore", b"*\n")
        # SQLite's lock works on every system, and goes with the process if that is killed.
        with closing(sqlite3.connect(self.root / ".lock", timeout=2)) as lock:
            try:
                lock.execute("BEGIN EXCLUSIVE")
            except sqlite3.OperationalError as error:
                raise LikelabError(f"Another `likelab grade` is at work in {self.root}.") from error
            for path, text in (
                (self.root / "nbgrader_config.py", CONFIG),
                (self.root / "source" / self.lesson / "README.txt", SOURCE_NOTE),
            ):
                if not path.exists():
                    write_atomically(path, text.encode("utf-8"))
            yield
