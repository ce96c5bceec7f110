"""The course's data sets. CREDITS.md, beside them, gives the origin and terms of each."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from likelab.errors import LikelabError

if TYPE_CHECKING:
    import pandas as pd

FOLDER = Path(__file__).parent


def names() -> list[str]:
    """The names that `load` takes."""
    return sorted(file.stem for file in FOLDER.glob("*.csv"))


def path(name: str) -> Path:
    """The CSV file of a data set."""
    if name not in names():
        raise LikelabError(f"There is no data set {name!r}. There are: {', '.join(names())}.")
    return FOLDER / f"{name}.csv"


def load(name: str) -> pd.DataFrame:
    """A data set as a table. `table["column"].to_numpy()` gives one column as an array."""
    import pandas as pd  # here, so that a lesson's first cell does not wait for it

    return pd.read_csv(path(name))
