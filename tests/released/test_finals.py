"""The finals that releases stored. Add to these files, and never change them."""

import re
import shutil
import zipfile
from pathlib import Path

HERE = Path(__file__).parent


def test_a_final_with_a_ring_and_its_download_give_the_same_places(arena):
    shutil.copytree(HERE / "ring_1", arena.folder / "contest")
    zipfile.ZipFile(HERE / "ring_1/final/public.zip").extractall(arena.folder / "download")
    for folder in ("contest/final", "download"):
        places = re.findall(r"^ +([\d-])[ |]+(\w+)", arena("verify", folder).stdout, re.MULTILINE)
        assert places == [*zip("12345-", ["ann", "cy", "bob", "ed", "fay", "di"], strict=True)]


def test_a_final_that_dropped_a_stage_gives_the_same_places(arena):
    zipfile.ZipFile(HERE / "shortened_1/public.zip").extractall(arena.folder / "download")
    places = re.findall(r"team(\d)[ |]+(\d) of 4", arena("verify", "download").stdout)
    assert places == [*zip("230415687", "443211111", strict=True)]


def test_a_final_that_release_0_2_began_after_its_qualifying_is_finished(arena, sandbox):
    shutil.copytree(HERE / "qualified_1", arena.folder / "contest")
    assert "agrees with all" in arena("verify", "contest/qualifying").stdout
    final = arena.json("contest", "final")
    assert [len(stage["teams"]) for stage in final["stages"]] == [4, 3, 2]
    assert final["left_out"] == ["ed"] and final["settled"] is not None
