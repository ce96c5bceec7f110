"""Commands for those who write lessons."""

import click


@click.command()
@click.argument("lessons", nargs=-1, metavar="[LESSON]...")
@click.option("--check", is_flag=True, help="Write nothing; exit with 1 if a file is out of date.")
def build(lessons: tuple[str, ...], check: bool) -> None:
    """Make notebooks and keys from lesson.md and exercises.py."""
    from likelab import course
    from likelab.authoring import building

    folders = [course.find_lesson(name) for name in lessons] or course.lessons(course.nearest())
    if not folders:
        raise click.ClickException(f"There is no {course.SOURCE}/*/lesson.md here to build.")
    files = [file for folder in folders for file in building.plan(folder)]
    if not check:
        for path in building.write(files):
            click.echo(f"wrote {path}")
    elif behind := [f"{file.state}: {file.path}" for file in files if file.state != "current"]:
        raise click.ClickException("\n".join(["Built files differ from their source.", *behind]))
    click.echo(f"Up to date: {', '.join(folder.name for folder in folders)}")


COMMANDS: list[click.Command] = [build]
