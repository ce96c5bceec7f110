"""Set up Likelihood Lab on first use, then hand over to it. Needs only Python 3.11 or newer.

python run.py           open the course in JupyterLab
python run.py test      run the test suite
python run.py ARGS...   run `likelab ARGS...`
"""

import hashlib
import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
SCRIPTS = VENV / ("Scripts" if os.name == "nt" else "bin")
PYTHON = SCRIPTS / ("python.exe" if os.name == "nt" else "python")
# Written last, so that a set-up that was cut short is never mistaken for a finished one.
RECEIPT = VENV / "likelab-ready"


def set_up(target: str) -> None:
    """Make sure that .venv holds `target`, as this folder's files describe it."""
    recipe = [(ROOT / name).read_bytes() for name in ("pyproject.toml", "constraints.txt")]
    # The folder's path counts too, since a virtual environment breaks when it is moved.
    state = hashlib.sha256(b"".join([*recipe, os.fsencode(ROOT)])).hexdigest()
    done = RECEIPT.read_text("utf-8").split() if RECEIPT.exists() and PYTHON.exists() else []
    if state in done and target in done:
        return
    print(f"Setting up in {VENV}. This happens once, and takes a few minutes.", file=sys.stderr)
    RECEIPT.unlink(missing_ok=True)
    if state not in done:
        step([sys.executable, "-m", "venv", "--clear", str(VENV)], "make a virtual environment")
    install = ["-m", "pip", "install", "--disable-pip-version-check", "-c", "constraints.txt"]
    step([str(PYTHON), *install, "-e", target], "install the packages")
    RECEIPT.write_text(f"{state} . {target}", "utf-8")


def step(command: list, purpose: str) -> None:
    # Standard output is kept clear for the command that follows, whose output may be JSON.
    if subprocess.call(command, cwd=ROOT, stdout=sys.stderr):
        sys.exit(f"Could not {purpose}; the cause is above. Put that right, and run this again.")


def main(arguments: list) -> None:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit(f"Likelihood Lab needs Python 3.11 or newer. This is {sys.version.split()[0]}.")
    testing = arguments[:1] == ["test"]
    try:
        set_up(".[test]" if testing else ".")
    except KeyboardInterrupt:
        sys.exit("\nSet-up was interrupted. Run this again, and it will start afresh.")
    if testing:
        os.chdir(ROOT)
        # nbval needs a notebook's cells to stay in one process.
        command = ["pytest", "-n", "auto", "--maxprocesses=4", "--dist=loadfile", *arguments[1:]]
    else:
        command = ["likelab", *(arguments or ["start", str(ROOT / "work")])]
    os.environ["PATH"] = str(SCRIPTS) + os.pathsep + os.environ.get("PATH", "")
    command = [str(PYTHON), "-m", *command]
    if os.name == "nt":  # where exec would hand the console back at once
        sys.exit(subprocess.call(command))
    os.execv(PYTHON, command)


if __name__ == "__main__":
    main(sys.argv[1:])
