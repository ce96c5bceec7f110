"""Where the lessons are: in a course folder around the user, or in the one that ships."""

from pathlib import Path

from likelab.errors import LikelabError

SOURCE = "solutions"
RELEASE = "notebooks"
KEY_FILE = "checks.json"


def shipped() -> Path:
    """The course that came with this package: inside a wheel, or the checkout itself."""
    package = Path(__file__).resolve().parent
    return package / "_course" if (package / "_course").is_dir() else package.parent.parent


def lessons(root: Path) -> list[Path]:
    """The source folders of a course's lessons, in order."""
    return sorted(path.parent for path in root.glob(f"{SOURCE}/*/lesson.md"))


def nearest() -> Path:
    """The course that holds the current folder; failing that, the one that ships."""
    here = Path.cwd()
    return next((folder for folder in (here, *here.parents) if lessons(folder)), shipped())


def find_lesson(wanted: str, root: Path | None = None) -> Path:
    """The source folder of the lesson with this folder name, number or path."""
    if (Path(wanted) / "lesson.md").is_file():
        return Path(wanted).resolve()
    return pick(wanted, [*lessons(root or nearest()), *lessons(shipped())])


def pick(wanted: str, known: list[Path]) -> Path:
    """The first of these lesson folders that has this name or number."""
    name = Path(wanted).name.casefold()
    for folder in known:
        if name == folder.name.casefold() or name.zfill(2) == folder.name.partition("-")[0]:
            return folder
    names = ", ".join(sorted({folder.name for folder in known})) or "none in this installation"
    raise LikelabError(f"There is no lesson {wanted!r}. The lessons are: {names}.")


def notebook_in(folder: Path) -> Path:
    """A lesson's notebook carries the name of its folder."""
    return folder / f"{folder.name}.ipynb"
