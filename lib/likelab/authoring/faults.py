"""An author's errors, reported with file and line."""

from __future__ import annotations

import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from likelab.errors import LikelabError


class AuthorError(LikelabError):
    def __init__(self, path: Path | str, line: int | None, problem: str) -> None:
        super().__init__(f"{path}:{line or 1}: {problem}")


@contextmanager
def blaming(path: Path, line: int = 1) -> Iterator[None]:
    """Report any exception at the last line that ran in the lesson, or else at this one."""
    try:
        yield
    except AuthorError:
        raise
    except SyntaxError as error:
        raise AuthorError(error.filename or path, error.lineno, error.msg) from error
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        own = [(f.filename, f.lineno) for f in frames if Path(f.filename).parent == path.parent]
        place = own[-1] if own else (str(path), line)
        raise AuthorError(*place, f"{type(error).__name__}: {error}") from error
