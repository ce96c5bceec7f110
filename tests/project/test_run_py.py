"""run.py's set-up, with the slow steps recorded in place of run."""

import importlib.util
import shutil

import pytest

from course_tools import ROOT


@pytest.fixture
def run(tmp_path):
    for name in "run.py", "pyproject.toml", "constraints.txt":
        shutil.copy(ROOT / name, tmp_path)
    spec = importlib.util.spec_from_file_location("run", tmp_path / "run.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)

    def set_up(target, interrupt=False):
        steps = []

        def step(command, purpose):
            steps.append(command[2])
            module.SCRIPTS.mkdir(parents=True, exist_ok=True)
            module.PYTHON.touch()
            if interrupt and command[2] == "pip":
                raise KeyboardInterrupt

        module.step = step
        module.set_up(target)
        return steps

    return set_up


def test_set_up_happens_once_and_the_test_tools_are_added_when_needed(run):
    assert [run("."), run("."), run(".[test]"), run("."), run(".[test]")] == [
        ["venv", "pip"],
        [],
        ["pip"],
        [],
        [],
    ]


@pytest.mark.parametrize("before", [[], ["."]])
def test_an_interrupted_set_up_starts_afresh(run, before):
    for target in before:
        run(target)
    with pytest.raises(KeyboardInterrupt):
        run(".[test]", interrupt=True)
    assert run(".") == ["venv", "pip"]


def test_new_versions_are_installed(run, tmp_path):
    run(".")
    (tmp_path / "constraints.txt").write_text("numpy==2.0.0\n", encoding="utf-8")
    assert run(".") == ["venv", "pip"]
