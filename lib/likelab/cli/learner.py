"""Commands for a learner's work folder."""

from pathlib import Path

import click

WORK = Path("work")


@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("arguments", nargs=-1, metavar="[DIR] [-- JUPYTER ARGS]")
def start(arguments: tuple[str, ...]) -> None:
    """Copy the lessons to DIR (default work/), and open JupyterLab."""
    from urllib.parse import quote

    from likelab.study import folder
    from likelab.study.lab import open_lab

    named = bool(arguments) and not arguments[0].startswith("-")
    work = Path(arguments[0]) if named else WORK
    added = folder.fill(work)
    click.echo(f"Your lessons are in {work.resolve()} ({len(added)} added).")
    for name in folder.outdated(work):
        click.echo(f"{name} has a new edition: `likelab renew {name}` carries your answers over.")
    first = quote(folder.releases()[0].name)
    open_lab(work, f"/lab/tree/{first}/{first}.ipynb", arguments[named:])


COMMANDS: list[click.Command] = [start]
