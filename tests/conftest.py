"""Fixtures shared by the process and acceptance tests. The classes are in support/harness.py."""

import pytest

# The harness makes assertions of its own, which should show their operands when they fail.
pytest.register_assert_rewrite("harness")

from harness import Shoal  # noqa: E402


@pytest.fixture
def shoal(tmp_path):
    """Runs the built executable in a temporary directory private to the test."""
    with Shoal(tmp_path) as command:
        yield command


@pytest.fixture(scope="session")
def session_shoal(tmp_path_factory):
    """A session-scoped `shoal`, for runs that several tests read."""
    with Shoal(tmp_path_factory.mktemp("session")) as command:
        yield command


@pytest.fixture(scope="session")
def mission(session_shoal):
    """A multi-process run of the built-in `mission` scenario."""
    return session_shoal.run("mission")


@pytest.fixture(scope="session")
def short_mission(session_shoal):
    """An in-process mission run with a short transit, a small search area and a lossy link."""
    settings = {
        "search_area": {"south_m": 4000, "north_m": 8000, "west_m": 4000, "east_m": 8000},
        "obstacles.random.across_route": 0,
        "noise_sources.count": 2,
        "channel.loss": 0.2,
    }
    return session_shoal.run("mission", "--in-process", settings=settings)
