"""What a fitter raises when there is no answer to return."""

from collections.abc import Iterable

from likelab.errors import LikelabError


class FitError(LikelabError, ValueError):
    """The message gives the cause and the cure; `cause` and `columns` give them to a program."""

    def __init__(self, cause: str, message: str, columns: Iterable[str] = ()) -> None:
        self.cause, self.message, self.columns = cause, message, tuple(columns)
        super().__init__(cause, message, self.columns)  # all three, so that it can be pickled

    def __str__(self) -> str:
        return self.message


def listing(items: Iterable[object], most: int = 8) -> str:
    """Items for a message: 'a', 'b' and 'c'."""
    words = [repr(item) for item in items]
    if len(words) > most:
        words[most - 1 :] = [f"{len(words) - most + 1} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))
