import pytest
from driver import Arena


@pytest.fixture
def arena(tmp_path):
    """The `arena` command with the portable launcher, in a folder with an awkward name."""
    (folder := tmp_path / "José's bots").mkdir()
    with Arena(folder) as driver:
        driver.environment["UNO_ARENA_LAUNCHER"] = "portable"
        yield driver
