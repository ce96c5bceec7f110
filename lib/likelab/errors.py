"""The one kind of error that is shown to a user as a sentence, without a traceback."""


class LikelabError(Exception):
    """Something that the user can put right. The message names the cause."""

    def _render_traceback_(self) -> list[str]:
        """IPython shows these lines in place of a traceback."""
        return [str(self)]
