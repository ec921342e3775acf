"""The version follows the code, so pip and a cluster can tell any two states of it apart."""

import re
import shutil

import pytest
from driver import ROOT

import arena as package
from arena.version import PACKAGES, RELEASE, RELEASE_RECORD, hashed_version_of, version_of


@pytest.fixture
def folders(tmp_path):
    for name in PACKAGES:
        (tmp_path / name).mkdir()
        (tmp_path / name / "__init__.py").touch()
    return {name: str(tmp_path / name) for name in PACKAGES}


def test_each_change_to_what_is_installed_gives_a_new_version(folders, tmp_path):
    versions = [version_of(folders)]
    (tmp_path / "arena/web").mkdir()
    for name in ("uno_engine/__init__.py", "arena/web/page.js", "sample_bots/weights.npz"):
        (tmp_path / name).write_text("1")
        versions.append(version_of(folders))
    (tmp_path / "arena/web/page.js").rename(tmp_path / "arena/page.js")
    assert len({*versions, version_of(folders)}) == 5


def test_a_copy_has_the_same_version_whether_or_not_it_is_compiled(folders, tmp_path):
    before = version_of(folders)
    for name in ("arena/__pycache__/a.pyc", "uno_engine/native.so", "sample_bots/javascript/a.js"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    moved = {name: shutil.move(folder, f"{folder}-moved") for name, folder in folders.items()}
    assert version_of(moved) == before


def test_the_manual_counts_alike_in_a_checkout_and_once_installed(folders, tmp_path):
    before = version_of(folders)
    (tmp_path / "docs").mkdir()
    (tmp_path / "docs/rules.md").write_text("1")
    in_checkout = version_of(folders)
    shutil.move(tmp_path / "docs", tmp_path / "arena/project/docs")
    assert before != in_checkout == version_of(folders)


def test_only_the_files_that_were_released_have_a_plain_version(folders, tmp_path):
    hashed = version_of(folders)
    assert re.fullmatch(rf"{RELEASE}\+h[0-9a-f]{{10}}", hashed)
    (tmp_path / RELEASE_RECORD).write_text(hashed)
    assert (version_of(folders), hashed_version_of(folders)) == (RELEASE, hashed)
    (tmp_path / "arena/__init__.py").write_text("1")
    assert version_of(folders) not in (RELEASE, hashed)


def test_the_command_gives_the_version_and_the_changelog_begins_with_its_release(arena):
    assert re.fullmatch(rf"{RELEASE}(\+h[0-9a-f]{{10}})?", package.__version__)
    assert f"uno-arena {package.__version__} (" in arena("--version").stdout
    assert re.findall("^## (.*)", (ROOT / "CHANGELOG.md").read_text(), re.M)[0] == RELEASE
