"""What a learner waits for, in every lesson: `python benchmarks/learner.py [LESSON]...`

Checks and frames are timed inside a real kernel, after the solved notebook has run in it.
"""

import json
import os
import re
import statistics
import subprocess
import sys
import sysconfig
import tempfile
import time
from pathlib import Path

import nbformat
from nbclient import NotebookClient

from likelab import course
from likelab.authoring.lesson import load

SCRIPTS = sysconfig.get_path("scripts")


def timed(action, *arguments):
    start = time.perf_counter()
    action(*arguments)
    return 1000 * (time.perf_counter() - start)


def time_checks(folder, namespace):
    """Milliseconds for the right answer, each declared mistake, and an answer with no name."""
    from likelab import check

    def verdict(name, answer):
        namespace[name], own = answer, namespace[name]
        elapsed = timed(eval, f"check({name})", namespace | {"check": check})
        namespace[name] = own
        return elapsed

    def warped(value):
        if isinstance(value, tuple):
            return tuple(map(warped, value))
        return value if isinstance(value, str) else value * 1.1 + value**2 + 0.3

    times = []
    for name, declared in load(folder).declarations.items():
        times.append(timed(eval, f"check({name})", namespace))
        answer = namespace[name]
        for wrong in *declared.mistakes, lambda *given, answer=answer: warped(answer(*given)):
            times.append(verdict(name, wrong))
    return times


def settings(control):
    """Nine values across a control's range."""
    if hasattr(control, "options"):
        return [o[1] if isinstance(o, tuple) else o for o in control.options][:9]
    if not hasattr(control, "min"):
        return [True, False]
    span = [control.min + (control.max - control.min) * k / 8 for k in range(9)]
    return [control.base**v for v in span] if hasattr(control, "base") else span


def draw_anew(explorer):
    """The least that `interact` does for a frame: draw it all, and display it as inline does.

    Making the new figure and its artists, which `interact` needs too, is not counted.
    """
    from IPython.core.pylabtools import print_figure

    explorer.update(**explorer.values())
    for artist in explorer.moving:
        artist.set_animated(False)
    print_figure(explorer.figure, "png", base64=True)
    for artist in explorer.moving:
        artist.set_animated(True)


def time_frames(namespace):
    from likelab.figures.explorer import Explorer

    frames, anew = [], []
    for explorer in namespace["Out"].values():
        if isinstance(explorer, Explorer):
            for control in explorer.controls.values():
                start = control.value
                for value in [*settings(control), start]:
                    before = control.value
                    elapsed = timed(setattr, control, "value", value)
                    frames += [elapsed] * (control.value != before)
            anew += [timed(draw_anew, explorer) for _ in range(5)]
    return frames, anew


def in_kernel(folder, namespace):
    frames, anew = time_frames(namespace)
    print(json.dumps([time_checks(Path(folder), namespace), frames, anew]))


def command(*words, cwd=None):
    environment = {**os.environ, "PATH": SCRIPTS + os.pathsep + os.environ["PATH"]}
    run = [str(Path(SCRIPTS, words[0])), *map(str, words[1:])]
    return timed(lambda: subprocess.run(run, cwd=cwd, env=environment, capture_output=True)) / 1000


def measure(folder):
    lesson, release = load(folder), folder.parents[1] / course.RELEASE / folder.name
    notebook = nbformat.read(course.notebook_in(release), 4)
    for cell in notebook.cells:
        cell.source = lesson.answers.get(cell.id, cell.source)
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "solved.ipynb")
        nbformat.write(notebook, path)
        ours = min(command("likelab", "check", path, cwd=scratch) for _ in range(2))
        stock = command("nbgrader", "validate", path, cwd=scratch)
        here = Path(__file__).resolve()
        probe = (
            f"__import__('runpy').run_path({str(here)!r})['in_kernel']({str(folder)!r}, globals())"
        )
        notebook.cells.append(nbformat.v4.new_code_cell(probe))
        client = NotebookClient(notebook, timeout=600, resources={"metadata": {"path": scratch}})
        with client.setup_kernel():
            cells = [timed(client.execute_cell, cell, i) for i, cell in enumerate(notebook.cells)]
    printed = "".join(output.get("text", "") for output in notebook.cells[-1].outputs)
    checks, frames, anew = json.loads(re.findall(r"^\[\[.*", printed, re.MULTILINE)[-1])
    frame = statistics.median(frames) if frames else None
    return [
        folder.name,
        f"{statistics.median(checks):.0f} / {max(checks):.0f}",
        f"{frame:.0f} / {max(frames):.0f}" if frames else "none",
        f"{statistics.median(anew) / frame:.1f}×" if frames else "",
        f"{cells[[cell.id for cell in notebook.cells].index('setup')] / 1000:.2f}",
        f"{sum(cells[:-1]) / 1000:.1f}",
        f"{ours:.2f} / {stock:.1f} = {stock / ours:.0f}×",
    ], max(checks + frames)


def main(names):
    folders = [course.find_lesson(name) for name in names] or course.lessons(course.shipped())
    print(
        "| lesson | check, median / worst (ms) | frame, median / worst (ms) | drawn anew ",
        end="",
    )
    print("| first cell (s) | solved notebook (s) | `likelab check` / `nbgrader validate` (s) |")
    print("|---" * 7 + "|")
    for row, _ in sorted(map(measure, folders), key=lambda measured: -measured[1]):
        print("|", " | ".join(row), "|")
    seconds = statistics.median(command("likelab", "--help") for _ in range(9))
    print(f"\n`likelab --help`: {seconds:.2f} s")


if __name__ == "__main__":
    main(sys.argv[1:])
