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


@click.command()
@click.argument("work", metavar="[DIR]", default=WORK, type=click.Path(path_type=Path))
def progress(work: Path) -> None:
    """Show what is passed, attempted and next in DIR (default work/)."""
    from likelab.study.progress import as_text, standings

    if not (found := standings(work)):
        raise click.ClickException(f"There are no lessons in {work}. `likelab start` copies them.")
    click.echo(as_text(found))


@click.command()
@click.argument("lesson")
@click.argument("work", metavar="[DIR]", default=WORK, type=click.Path(path_type=Path))
@click.option("--blank", is_flag=True, help="Start afresh, without your answers.")
def renew(lesson: str, work: Path, blank: bool) -> None:
    """Get the newest edition of LESSON, with your answers. The old file is kept."""
    from likelab.study import renewing

    new, old = renewing.renew(lesson, work, blank)
    click.echo(f"Renewed {new}. If it is open in JupyterLab, use File > Reload Notebook from Disk.")
    click.echo(f"Your old notebook is now {old}.")


COMMANDS: list[click.Command] = [start, progress, renew]
