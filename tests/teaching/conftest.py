import pytest
from click.testing import CliRunner

from likelab.classroom.samples import Samples
from likelab.cli import main


@pytest.fixture(scope="session")
def likelab():
    """Run a command in this process, and return what it printed."""

    def run(*arguments, exit_code=0):
        result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == exit_code, result.output
        return result.output

    return run


@pytest.fixture(scope="session")
def samples():
    from course_tools import lesson

    return Samples(lesson("01").folder)
