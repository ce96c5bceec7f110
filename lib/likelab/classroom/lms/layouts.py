"""Which kind of download or folder this is, and so whose each file is."""

import os
import re
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from pathlib import Path

from likelab.classroom.lms import archives
from likelab.classroom.lms.archives import Item
from likelab.classroom.lms.dates import written_time
from likelab.classroom.lms.entries import Stray
from likelab.classroom.lms.filenames import READERS, Claim


@dataclass(frozen=True)
class Layout:
    lms: str
    claims: list[tuple[Claim, Item]] = field(default_factory=list)
    strays: list[Stray] = field(default_factory=list)


def recognise(source: Path, assignment: str | None, stack: ExitStack) -> Layout:
    item = archives.list_file(source, (source.name,))
    if source.is_dir():
        items = list(archives.list_folder(source))
    elif item.is_zip:
        items = archives.list_zip(item, stack)
    else:
        items = [item]
    return _from_lms(items) or _from_folders(items, assignment)


def _from_lms(items: list[Item]) -> Layout | None:
    for lms, read in READERS.items():
        layout = Layout(lms)
        for item in items:
            if claim := read(item.parts):
                layout.claims.append((claim, item))
            else:
                layout.strays.append(Stray(item.name, "its name says nothing of whose it is"))
        if len(layout.claims) * 2 >= len(items) > 0:
            if lms == "blackboard":
                title = os.path.commonprefix([c.lms_id for c, _ in layout.claims]).rpartition("_")[
                    0
                ]
                layout.claims[:] = [
                    (
                        replace(
                            c, lms_id=c.lms_id[len(title) + 1 :], name=c.lms_id[len(title) + 1 :]
                        ),
                        i,
                    )
                    for c, i in layout.claims
                ]
            return layout
    return None


def _from_folders(items: list[Item], assignment: str | None) -> Layout:
    tree = any(len(i.parts) > 2 and i.parts[1] == assignment for i in items)
    layout = Layout("nbgrader" if tree else "folder")
    for item in items:
        name, *file = item.parts
        if not file:
            if not (item.is_zip or item.is_notebook):
                layout.strays.append(Stray(item.name, "it is neither a notebook nor in a folder"))
                continue
            name, file = re.sub(r"(?i)\.ipynb.*|\.\w+$", "", name), [name]
        if tree:
            file = file[1:] if file[0] == assignment and file[1:] != ["timestamp.txt"] else []
        layout.claims.append((Claim(name, name, tuple(file), ""), item))
    return layout
