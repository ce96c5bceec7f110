"""Writing files that must never be found half written."""

from pathlib import Path


def write_atomically(path: Path, content: bytes) -> None:
    """Whenever the process is killed, the file is either the old one or the new."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.partial")  # the next write takes over a leftover
    partial.write_bytes(content)
    partial.replace(path)
