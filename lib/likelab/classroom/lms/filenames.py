"""What each LMS says in the names that it gives to downloaded files."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime

Parts = tuple[str, ...]


@dataclass(frozen=True)
class Claim:
    """Whose file this is, and from which attempt."""

    lms_id: str
    name: str
    file: Parts  # its own name; empty for what the LMS adds, such as a receipt
    feedback_name: str
    time: datetime | None = None
    late: bool = False
    serial: int = 0  # rises with each upload, where there is no time
    assignment: str = ""


_CANVAS = re.compile(
    r"(?:(?P<name>(?!LATE_).*?)_)??(?P<late>LATE_|late_)?(?P<id>[1-9]\d*|anon_[A-Za-z0-9]{5})_"
    r"(?:(?P<serial>[1-9]\d*)_(?P<file>.+)|(?P<typed>(?:text|link)\.html))"
)
_MOODLE = re.compile(
    r"(?P<owner>(?P<name>.*?)(?:_(?P<id>\d+))?)_assignsubmission_(?P<plugin>[a-z]+)_?(?P<file>.*)"
)
_BLACKBOARD = re.compile(
    r"(?P<owner>.+?_.+?)_(?P<word>[^\W\d_]+)_(?P<time>\d{4}(?:-\d\d){5})(?:_(?P<file>.+)|\.txt)"
)
_BRIGHTSPACE = re.compile(
    r"(?P<id>\d+)-(?P<assignment>\d+) ?- ?(?P<name>.+?) ?- "
    r"(?P<time>[^-]*\d{4}[^-]*\d[^-]*?|\d{4}-\d\d-\d\d[^-]*?)(?: - (?P<file>.+))?"
)


def canvas(parts: Parts) -> Claim | None:
    found = _CANVAS.fullmatch(parts[0])
    if not found:
        return None
    name = found["name"] or ""
    if name != name.lower() or " " in name:
        return None
    prefix = parts[0][: found.start("file")] if found["file"] else ""
    return Claim(
        lms_id=found["id"],
        name=name or found["id"],
        file=(found["file"] or found["typed"], *parts[1:]),
        feedback_name=f"{prefix}feedback.html" if prefix else "",
        late=bool(found["late"]),
        serial=int(found["serial"] or 0),
    )


def moodle(parts: Parts) -> Claim | None:
    found = _MOODLE.fullmatch(parts[0])
    if not found:
        return None
    return Claim(
        lms_id=found["id"] or "0",  # students in no group share a default one, without a number
        name=found["name"],
        file=tuple(filter(None, (found["file"], *parts[1:]))),
        feedback_name=f"{found['owner']}_assignsubmission_file_feedback.html",
    )


def blackboard(parts: Parts) -> Claim | None:
    """The title and the username may both hold underscores: `split_titles` parts them."""
    found = _BLACKBOARD.fullmatch(parts[0])
    if not found:
        return None
    try:
        time = datetime.strptime(found["time"], "%Y-%m-%d-%H-%M-%S")
    except ValueError:
        return None
    return Claim(
        lms_id=found["owner"],
        name="",
        file=(found["file"], *parts[1:]) if found["file"] else (),
        feedback_name=f"{parts[0][: found.end('time')]}_feedback.html",
        time=time,
    )


def brightspace(parts: Parts) -> Claim | None:
    from likelab.classroom.lms.dates import written_time

    found = _BRIGHTSPACE.fullmatch(parts[0])
    if not found:
        return None
    joint = " - " if found["file"] else "/"
    return Claim(
        lms_id=found["id"],
        name=found["name"],
        file=tuple(filter(None, (found["file"], *parts[1:]))),
        feedback_name=f"{parts[0][: found.end('time')]}{joint}feedback.html",
        time=written_time(found["time"]),
        assignment=found["assignment"],
    )


# Canvas comes last: its names are the least distinctive.
READERS: dict[str, Callable[[Parts], Claim | None]] = {
    "moodle": moodle,
    "blackboard": blackboard,
    "brightspace": brightspace,
    "canvas": canvas,
}
