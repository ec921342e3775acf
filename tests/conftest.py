import gc
import os

import pytest
from driver import HAS_EVERYTHING, LINUX, Arena
from hypothesis import HealthCheck, settings

from arena.cli.slow_engine import note_if_interpreted
from arena.errors import InputError
from arena.launch.sandbox import check_sandbox

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")
ORDER = ("web", "tests", "contest", "submissions", "cli")
gc.set_threshold(100_000)  # Otherwise reading a long log is mostly garbage collection.


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Give each worker whole files, or files that share browsers, with the long ones first."""
    for item in items:
        if not item.get_closest_marker("xdist_group"):
            item.add_marker(pytest.mark.xdist_group(item.path.stem))
    places = {folder: place for place, folder in enumerate(ORDER)}
    items.sort(key=lambda item: places.get(item.path.parent.name, len(ORDER)))


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    """A cache for each worker. They share the reference bots' choices, which are slow to make."""
    cache, shared = tmp_path_factory.mktemp("cache"), tmp_path_factory.getbasetemp().parent
    if LINUX and "PYTEST_XDIST_WORKER" in os.environ:
        (shared / "choices").mkdir(exist_ok=True)
        (cache / "uno-arena").mkdir()
        (cache / "uno-arena/choices").symlink_to(shared / "choices")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(cache))
        note_if_interpreted()  # Otherwise the note would go to whichever slow test ran first.
        yield


@pytest.fixture
def arena(tmp_path):
    """The `arena` command, run in an empty folder."""
    with Arena(tmp_path) as driver:
        yield driver


@pytest.fixture(scope="module")
def shared_arena(tmp_path_factory):
    with Arena(tmp_path_factory.mktemp("shared")) as driver:
        yield driver


@pytest.fixture(scope="session")
def sandbox():
    try:
        check_sandbox()
    except InputError as error:
        if HAS_EVERYTHING:
            raise
        pytest.skip(str(error))
