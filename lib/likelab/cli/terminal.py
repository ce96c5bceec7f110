"""Showing students' text in a terminal."""


def printable(text: str) -> str:
    """One line, without the control characters by which it could take over the terminal."""
    return "".join(c if c.isprintable() else " " for c in text)
