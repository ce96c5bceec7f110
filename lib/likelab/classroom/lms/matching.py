"""Which rows of a sheet each submission belongs to. Doubt is reported and never settled."""

import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from likelab.classroom.lms.entries import TITLES, Entry
from likelab.classroom.lms.filenames import READERS
from likelab.classroom.lms.sheets import Sheet, Student
from likelab.classroom.lms.tables import fold, words
from likelab.errors import LikelabError

Index = dict[str, list[Student]]


@dataclass(frozen=True)
class Matches:
    owner: dict[int, Entry] = field(default_factory=dict)  # by the row's line
    doubtful: set[int] = field(default_factory=set)  # lines that may have a submission
    problems: list[str] = field(default_factory=list)


def _exact(text: str) -> str:
    """Punctuation counts in an identifier: j.doe and jdoe are two people."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def _unpadded(key: str) -> str:
    """A spreadsheet drops the zeros in front of a number."""
    return key.lstrip("0") if key.isdecimal() else key


class Directory:
    """A sheet's students, by everything that they may be called."""

    def __init__(self, sheet: Sheet) -> None:
        def index(texts: Callable[[Student], Iterable[str]], form: Callable[[str], str]) -> Index:
            found = defaultdict(list)
            for student in sheet.students:
                for text in set(map(form, texts(student))) - {""}:
                    found[text].append(student)
            return dict(found)

        self.sheet = sheet
        self.ids = index(lambda s: [s.lms_id], _exact)
        self.keys = index(lambda s: [s.lms_id, *s.keys], _exact)
        self.short_keys = index(lambda s: [_unpadded(k.partition("@")[0]) for k in s.keys], _exact)
        self.given_first = index(lambda s: [s.name], fold)
        self.family_first = index(lambda s: [s.family + s.given], fold)
        self.shuffled = index(lambda s: [s.name], _any_order)
        self.groups = index(lambda s: s.groups, _exact)
        self.loose_groups = index(lambda s: s.groups, fold)

    def by_key(self, text: str) -> list[Student]:
        key = _exact(text).removeprefix("#")
        return self.keys.get(key) or self.short_keys.get(_unpadded(key), [])

    def by_name(self, name: str, order: Index | None = None) -> list[Student]:
        """Wei Li and Li Wei are told apart only where the order of names is known."""
        if "," in name:
            order = self.family_first
        if order and (rows := order.get(fold(name))):
            return rows
        return _union(
            self.given_first.get(fold(name), []),
            self.family_first.get(fold(name), []),
            self.shuffled.get(_any_order(name), []),
        )

    def by_group(self, name: str) -> list[Student]:
        # A download leaves out the characters that file names cannot hold.
        loose = self.loose_groups.get(fold(name), [])
        titles = {group for s in loose for group in s.groups if fold(group) == fold(name)}
        return self.groups.get(_exact(name)) or (loose if len(titles) == 1 else [])

    def one(self, text: str) -> Student:
        """The student whom an instructor means by an identifier or a name."""
        rows = self.by_key(text) or self.by_name(text)
        if len(rows) != 1:
            raise LikelabError(
                f"{text!r} could be {_either(rows)}; give an identifier."
                if rows
                else f"{text!r} is not in {self.sheet.table.path.name}."
            )
        return rows[0]

    def name_order(self, entries: Sequence[Entry]) -> Index | None:
        """A site writes all names one way round, and the rest of the class shows which."""
        names = {fold(entry.name) for entry in entries}
        given, family = names & self.given_first.keys(), names & self.family_first.keys()
        if given > family or family > given:
            return self.given_first if given > family else self.family_first
        return None


def _any_order(name: str) -> str:
    return " ".join(sorted(words(name)))


def _union(*lists: Iterable[Student]) -> list[Student]:
    return list({s.record.line: s for students in lists for s in students}.values())


def _either(students: Sequence[Student]) -> str:
    return " or ".join(f"{student.label} on line {student.record.line}" for student in students)


def same_person(entry: Entry, student: Student) -> bool:
    """Whether the download's name holds the sheet's, in either order."""
    name = fold(entry.name)
    forms = fold(student.name), fold(student.family + student.given)
    return any(form and form in name for form in forms) or _any_order(entry.name) == _any_order(
        student.name
    )


def _candidates(entry: Entry, people: Directory, order: Index | None) -> tuple[list[Student], bool]:
    """The rows that fit, and whether they are the members of one group."""
    own_sheet = entry.lms == people.sheet.lms
    if entry.lms == "moodle" and own_sheet:
        # A group's number may be some participant's too, so the number alone proves nothing.
        if members := people.by_group(entry.name):
            return members, True
        rows = people.ids.get(entry.lms_id, [])
        if people.groups and fold(entry.name) not in fold(people.sheet.students[0].record[0]):
            rows = [row for row in rows if same_person(entry, row)]  # unless both say "Participant"
        return rows, False
    if entry.lms == "canvas" and own_sheet:
        rows = people.ids.get(entry.lms_id, [])
        if entry.aliases:
            others = _union(rows, *(people.ids.get(alias, []) for alias in entry.aliases))
            rows = [
                row for row in others if fold(row.family + row.given) in fold(entry.feedback_name)
            ] or rows
        members = people.by_group(entry.name)
        return (members, True) if rows and rows[0] in members else (rows, False)
    if entry.lms == "blackboard":
        find = (lambda text: people.ids.get(_exact(text), [])) if own_sheet else people.by_key
        rows = _union(*map(find, (entry.lms_id, *entry.aliases)))
        if own_sheet and not rows and entry.lms_id.isdecimal():
            rows = [s for s in people.by_key(entry.lms_id) if s.lms_id == _unpadded(entry.lms_id)]
    elif entry.lms in READERS:
        rows = _by_written_name(entry, people, order)
    else:
        rows = people.by_key(entry.name) or people.by_name(entry.name, order)
    if rows:
        return rows, False
    return people.by_group(entry.name.partition(" - ")[0]), True


def _by_written_name(entry: Entry, people: Directory, order: Index | None) -> list[Student]:
    """The download's numbers are not this sheet's, but a site may add a username to the name."""
    rows = people.by_name(entry.name, order)
    if len(rows) > 1:
        return [row for row in rows if row in people.by_key(entry.lms_id)] or rows
    if not people.given_first and entry.lms == "canvas":
        return people.by_key(entry.lms_id)
    if rows or people.by_group(entry.name.partition(" - ")[0]):
        return rows
    parts = entry.name.replace("_", " ").split()
    keyed = _union(*(people.keys.get(_exact(part.strip("(),")), []) for part in parts))
    # In a sheet without names, only a number shows that a word is not just someone's first name.
    return [
        r
        for r in keyed
        if (same_person(entry, r) if r.name else not entry.name.replace(" ", "").isalpha())
    ]


def match(
    entries: Sequence[Entry], people: Directory, by_hand: Mapping[str, Sequence[Student]] = {}
) -> Matches:
    """`by_hand` gives the rows of some entries, by id."""
    sheet = people.sheet
    for lms in {entry.lms for entry in entries}:
        if (
            lms in READERS
            and sheet.lms not in (lms, "table")
            and all(e.lms == lms for e in entries)
        ):
            raise LikelabError(
                f"The submissions came from {TITLES[lms]}, but {sheet.table.path.name} "
                f"is a {TITLES[sheet.lms]} sheet."
            )
    order = people.name_order(entries)
    settled = {student.record.line for students in by_hand.values() for student in students}
    result = Matches()
    claims: dict[int, list[Entry]] = defaultdict(list)
    for entry in entries:
        rows, together = (
            (list(by_hand[entry.id]), True)
            if entry.id in by_hand
            else _candidates(entry, people, order)
        )
        if entry.id not in by_hand:
            rows = [row for row in rows if row.record.line not in settled]
        # Someone enrolled twice has two rows with the same identifiers.
        if (
            len(rows) > 1
            and not together
            and len({row.keys or row.record.line for row in rows}) > 1
        ):
            result.problems.append(f"{entry.label} could be {_either(rows)}.")
            result.doubtful.update(row.record.line for row in rows)
        elif not rows:
            result.problems.append(f"{entry.label} is not in {sheet.table.path.name}.")
        else:
            for row in rows:
                claims[row.record.line].append(entry)
    for student in sheet.students:
        line = student.record.line
        if len(claims[line]) == 1:
            result.owner[line] = claims[line][0]
        elif claims[line]:
            rivals = " and ".join(entry.label for entry in claims[line])
            result.problems.append(f"{rivals} each fit {_either([student])}.")
            result.doubtful.add(line)
    result.doubtful.difference_update(result.owner)
    return result
