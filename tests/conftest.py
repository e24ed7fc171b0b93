import os
import signal
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from cgp.cli import main

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
# `--hypothesis-profile=brief --hypothesis-seed=N` draws other examples than the usual ones.
settings.register_profile(
    "brief", settings.get_profile("seeded"), derandomize=False, max_examples=15
)
settings.load_profile("seeded")

# A job that a shell starts in the background ignores Ctrl-C, and so would every process it starts.
signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_collection_modifyitems(items):
    """`-m hypothesis` chooses the tests that draw examples through `cgp.testing` too."""
    for item in items:
        if "drawing_seed" in item.fixturenames:
            item.add_marker("hypothesis")


@pytest.fixture
def drawing_seed(request):
    """For `cgp.testing`, which follows a seed of its own."""
    return int(request.config.getoption("--hypothesis-seed") or 0)


@pytest.fixture(scope="session")
def test_data():
    """The folder of public files that are too large, or not ours, to keep in the repository."""
    folder = os.environ.get("CGP_TEST_DATA")
    if not folder:
        pytest.skip("CGP_TEST_DATA does not name the folder with lifewiki.tar.gz")
    return Path(folder)


@pytest.fixture
def command(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(line, status=0):
        with pytest.raises(SystemExit) as stopped:
            main(line.split())
        output, errors = capsys.readouterr()
        assert stopped.value.code == status, errors
        return errors if status else output

    return run
