"""`likelab start`, `progress` and `renew`."""

import json

import nbformat
import pytest
from click.testing import CliRunner

from course_tools import LESSONS, ROOT, lesson
from likelab.cli import main
from likelab.study import folder, lab

NAME = "01-logistic-function"


def likelab(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture
def work(tmp_path):
    folder.fill(tmp_path / "我的 work")
    return tmp_path / "我的 work"


def type_in(work, name, answers):
    path = work / name / f"{name}.ipynb"
    notebook = nbformat.read(path, 4)
    for cell in notebook.cells:
        cell.source = answers.get(cell.id, cell.source)
    nbformat.write(notebook, path)
    return path


@pytest.mark.parametrize(
    ("arguments", "where", "passed_on"),
    [
        ([], "work", ()),
        (["--", "--port=9"], "work", ("--port=9",)),
        (["a b", "--", "-y"], "a b", ("-y",)),
    ],
)
def test_start_copies_the_lessons_and_opens_the_first(
    tmp_path, monkeypatch, arguments, where, passed_on
):
    opened = []
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(lab, "open_lab", lambda *given: opened.append(given))
    assert likelab("start", *arguments).exit_code == 0
    assert [path.name for path in folder.lessons_in(tmp_path / where)] == LESSONS
    assert opened[0][1:] == ("/lab/tree/00-start-here/00-start-here.ipynb", passed_on)


def test_start_restores_what_is_missing_and_replaces_nothing(work):
    mine = type_in(work, NAME, {"odds": "# mine"})
    (work / NAME / "checks.json").unlink()
    (work / "02-likelihood" / "02-likelihood.ipynb").unlink()
    assert folder.fill(work) == ["02-likelihood"]
    assert "# mine" in mine.read_text(encoding="utf-8") and folder.outdated(work) == []


def test_progress_shows_passed_attempted_and_next(work):
    type_in(work, "00-start-here", lesson("00").answers)
    type_in(work, NAME, {"odds": lesson(NAME).answers["odds"], "logit": "def logit(p): return p"})
    (work / "02-likelihood" / "02-likelihood.ipynb").write_text("{", encoding="utf-8")
    lines = likelab("progress", work).output.splitlines()
    assert lines[0].split()[1:] == ["✓" * 7, "7", "of", "7"]
    assert lines[1].split()[1] == "✓✗" + "·" * 7
    assert "cut short" in lines[2]
    assert f"Next: logit, in {NAME}." in lines


def test_progress_says_when_there_is_no_work_folder(tmp_path):
    result = likelab("progress", tmp_path / "none")
    assert result.exit_code == 1 and "likelab start" in result.output


def test_renew_carries_what_was_typed_into_the_new_edition(work):
    written = "It is the log-odds that fall."
    path = type_in(
        work, NAME, {"odds": "def odds(p): return ratio(p)", "reading-a-weight": written}
    )
    old = nbformat.read(path, 4)
    ids = [cell.id for cell in old.cells]
    old.cells[ids.index("logit")].source = old.cells[ids.index("logit")].source.replace(
        "log-odds", "OLD"
    )
    old.cells[0].update(id="text-00000000", source="OLD title")
    old.cells.insert(ids.index("odds"), nbformat.v4.new_code_cell("ratio = lambda p: p / (1 - p)"))
    nbformat.write(old, path)
    key = json.loads(path.with_name("checks.json").read_bytes()) | {"version": "older"}
    path.with_name("checks.json").write_text(json.dumps(key), encoding="utf-8")
    before = path.read_bytes()
    assert folder.outdated(work) == [NAME]

    assert likelab("renew", 1, work).exit_code == 0
    new = nbformat.read(path, 4)
    nbformat.validate(new)
    assert "OLD" not in str(new) and len(new.cells) == len(old.cells)
    assert next(cell.source for cell in new.cells if cell.id == "reading-a-weight") == written
    assert json.loads(likelab("check", path, "--json").stdout)["odds"]["passed"]
    assert path.with_stem(f"{NAME}-old-1").read_bytes() == before and folder.outdated(work) == []


def test_a_blank_copy_keeps_every_old_file_even_a_damaged_one(work):
    path = work / NAME / f"{NAME}.ipynb"
    for number in 1, 2:
        path.write_text(f"damaged {number}", encoding="utf-8")
        assert "--blank" in likelab("renew", NAME, work).output
        assert likelab("renew", NAME, work, "--blank").exit_code == 0
    assert path.read_bytes() == (ROOT / "notebooks" / NAME / path.name).read_bytes()
    kept = sorted(path.parent.glob("*-old-*"))
    assert [file.read_text(encoding="utf-8") for file in kept] == ["damaged 1", "damaged 2"]
