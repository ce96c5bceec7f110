"""`likelab build`, on a small course of its own."""

import json

import nbformat
import pytest
from click.testing import CliRunner

from likelab.cli import main

LESSON = """\
# 90 · Doubling

```{code-cell} python
import numpy as np
```

```{code-cell} python
:tags: [recall]

01: predict_proba
```

## Twice as much

**Exercise.** Double it.

```{code-cell} python
:tags: [exercise]

def double(x):
    \"\"\"Twice x.\"\"\"
    return x + x
```

```{code-cell} python
four = double(2)
```

```{code-cell} python
print(four)
```

```{code-cell} python
four = [four for four in (4,)]
```

+++ {"question": "which"}

Which?

- [ ] This
  > No.
- [x] That
  > Yes.

+++ {"written": "why", "points": 2}

Why?

#### Model answer

Because of addition.

#### Marking scheme

- 2 points: names the operation.
"""
EXERCISES = '''\
from likelab.authoring import exercise


@exercise(points=3, hints=["Add."])
def double(rng):
    yield dict(x=rng.normal(size=3))


@double.mistake
def squared(x):
    """That is a square."""
    return x * x
'''


@pytest.fixture
def folder(tmp_path, monkeypatch):
    path = tmp_path / "solutions" / "90-doubling"
    path.mkdir(parents=True)
    (path / "lesson.md").write_text(LESSON, encoding="utf-8")
    (path / "exercises.py").write_text(EXERCISES, encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    return path


def build(*options):
    return CliRunner().invoke(main, ["build", *options], catch_exceptions=False)


def release(folder):
    return folder.parents[1] / "notebooks" / folder.name / f"{folder.name}.ipynb"


def edit(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new), encoding="utf-8")


def cells(path):
    return {cell.id: cell for cell in nbformat.read(path, 4).cells}


def test_both_notebooks_carry_nbgraders_metadata_and_only_one_the_answers(folder):
    assert build().exit_code == 0
    source, given = cells(folder / f"{folder.name}.ipynb"), cells(release(folder))
    assert list(source) == list(given)
    assert given["double"].metadata.nbgrader.solution and given["setup"].metadata.nbgrader.locked
    assert [given[id_].metadata.nbgrader.points for id_ in ("double-check", "why")] == [3, 2]
    assert "def sigmoid" in given["recall"].source  # predict_proba uses it
    handed_out = "".join(
        path.read_text(encoding="utf-8") for path in release(folder).parent.iterdir()
    )
    for secret in "x + x", "examine", "Because of addition", "names the operation":
        assert secret in str(source) and secret not in handed_out


def test_cells_wait_for_the_answers_that_they_rest_on(folder):
    build()
    demos = [cell.source for id_, cell in cells(release(folder)).items() if id_.startswith("demo")]
    assert [source.startswith("%%needs double\n") for source in demos] == [True, True, False]


def test_an_edit_changes_the_version_and_keeps_the_ids(folder):
    build()
    before = nbformat.read(release(folder), 4)
    assert "wrote" not in build().output and build("--check").exit_code == 0
    edit(folder / "lesson.md", "Double it.", "Double it, please.")
    assert "stale" in build("--check").output
    assert build().exit_code == 0
    after = nbformat.read(release(folder), 4)
    assert [cell.id for cell in after.cells] == [cell.id for cell in before.cells]
    assert after.metadata.likelab.version != before.metadata.likelab.version


@pytest.mark.parametrize(
    ("file", "old", "new"),
    [
        ("90-doubling.ipynb", "raise NotImplementedError()", "return 2 * x"),
        ("90-doubling.ipynb", '"likelab"', '"other"'),
        ("90-doubling.ipynb", '"cells": [', "<<<<<<<"),
        ("checks.json", "Add.", "Add up."),
    ],
)
def test_nothing_is_built_over_an_edited_or_foreign_file(folder, file, old, new):
    build()
    path = release(folder).with_name(file)
    edit(path, old, new)
    edit(folder / "lesson.md", "Double it.", "Double it, please.")
    before = {p: p.read_bytes() for p in folder.parents[1].rglob("*.*")}
    result = build()
    assert result.exit_code == 1 and str(path) in result.output
    assert {p: p.read_bytes() for p in before} == before


def test_a_notebook_that_was_only_run_is_rebuilt(folder):
    build()
    notebook = json.loads(release(folder).read_bytes())
    notebook["cells"][2]["execution_count"] = 1
    notebook["cells"].append(nbformat.v4.new_code_cell(""))
    release(folder).write_text(json.dumps(notebook), encoding="utf-8")
    assert build().exit_code == 0 and build("--check").exit_code == 0


def test_windows_line_ends_change_nothing(folder):
    build()
    for path in folder.parents[1].rglob("*.*"):
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    assert build("--check").exit_code == 0


@pytest.mark.parametrize(
    ("file", "old", "new", "at", "words"),
    [
        ("lesson.md", "return x + x", "return x +", "return x +", "syntax"),
        ("lesson.md", "return x + x", "return x + y", "return x + y", "NameError"),
        ("lesson.md", "return x + x", "x *= 2; return x", "def double", "changes its argument"),
        ("lesson.md", "return x + x", "print(x)", "def double", "must return"),
        ("lesson.md", '    """Twice x."""\n', "", "def double", "docstring"),
        ("lesson.md", "[exercise]", "[exercice]", "def double", "exercice"),
        ("lesson.md", "def double", "def twice", "def twice", "no @exercise named twice"),
        ("lesson.md", "01: predict_proba", "01: nothing", "01: nothing", "nothing"),
        ("lesson.md", "01: predict_proba", "77: sigmoid", "77: sigmoid", "no lesson '77'"),
        ("lesson.md", "print(four)", "sigmoid = 3", "sigmoid = 3", "overwrites sigmoid"),
        ("lesson.md", "- [x]", "- [ ]", "Which?", "exactly one"),
        ("lesson.md", "  > No.\n", "", "Which?", "why"),
        ("lesson.md", '"which"}', '"which"', '"question"', "could not be read"),
        ("lesson.md", "#### Marking scheme", "", "Why?", "Marking scheme"),
        ("exercises.py", "dict(x=", "dict(z=", "@exercise", "must give x"),
        ("exercises.py", "rng.normal", "rng.nromal", "nromal", "AttributeError"),
        ("exercises.py", "points=3", "points=0", "@exercise", "points"),
        ("exercises.py", "x * x", "x * 2", "@double.mistake", "squared passes"),
        ("exercises.py", "x * x", "x * w", "@double.mistake", "NameError"),
        ("exercises.py", '    """That is a square."""\n', "", "@double.mistake", "docstring"),
    ],
)
def test_an_authors_error_is_reported_with_file_and_line(folder, file, old, new, at, words):
    edit(folder / file, old, new)
    lines = (folder / file).read_text(encoding="utf-8").split("\n")
    line = next(number for number, text in enumerate(lines, 1) if at in text)
    result = build()
    assert result.exit_code == 1
    assert f"{file}:{line}: " in result.output and words in result.output
    assert not release(folder).exists()
