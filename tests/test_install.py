"""What an entrant's lighter install can do, and what it says of the rest."""

import json

import pytest

import uno_engine
from arena.cli import slow_engine
from arena.cli.progress import Display
from arena.packages import NOT_FOR_ENTRANTS
from arena.runner.watcher import Progress

FOR_A_SERVER = ("arena.contest.web.", "arena.bots.submissions.notebook_cells")
NOT_IMPORTABLE = ("arena.__main__", "arena.system.windows", "arena.dispatch.")


@pytest.fixture
def light(arena):
    """The environment of a Python, and its children, that lacks what an entrant lacks."""
    missing = dict.fromkeys(NOT_FOR_ENTRANTS.values())
    arena.write("site/sitecustomize.py", f"import sys\nsys.modules.update({missing})")
    return {"PYTHONPATH": f"{arena.folder / 'site'}:{arena.environment.get('PYTHONPATH', '')}"}


def test_only_the_site_and_the_reader_of_notebooks_import_what_an_entrant_lacks(arena, light):
    code = f"""
        import importlib, pkgutil, arena
        for module in pkgutil.walk_packages(arena.__path__, "arena."):
            if not module.name.startswith({FOR_A_SERVER + NOT_IMPORTABLE}):
                print(importlib.import_module(module.name).__name__)
    """
    assert "arena.contest.client" in arena.python(code, **light)


def test_a_server_names_every_package_that_it_lacks(arena, light):
    said = arena("contest", "serve", status=1, **light).stderr
    assert f"pip install {' '.join(NOT_FOR_ENTRANTS)}" in said


def test_a_missing_package_stops_a_tournament_and_is_not_blamed_on_an_entrant(arena, light):
    cells = [{"cell_type": "code", "source": "from sample_bots.greedy import Greedy"}]
    arena.write("notebooks/ann.ipynb", json.dumps({"cells": cells}))
    arena.bot("notebooks/bob.py")
    arena.bot("gradescope/submission_1/bot.py")
    arena.write("gradescope/submission_metadata.yml", "submission_1: {}")
    for entries, package in (("notebooks", "ipython"), ("gradescope", "pyyaml")):
        ended = arena("tournament", "--entries", entries, "--no-sandbox", status=1, **light)
        assert f"pip install {package}" in ended.stderr
    assert not (arena.folder / "runs").exists()


@pytest.mark.parametrize("compiled", [False, True])
def test_only_the_first_slow_command_says_that_the_engine_is_interpreted(
    compiled, monkeypatch, tmp_path, capsys
):
    def said_by_a_command(slow_seconds):
        monkeypatch.setattr(slow_engine, "SLOW_SECONDS", slow_seconds)
        Display().on_progress(Progress(0, None, None, ""))
        return " ".join(capsys.readouterr().err.split())

    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setattr(uno_engine, "COMPILED", compiled)
    assert said_by_a_command(3600) == ""
    said = said_by_a_command(0)
    assert said == "" if compiled else "times as long" in said and "C compiler" in said
    assert said_by_a_command(0) == ""
