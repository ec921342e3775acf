"""The manual's commands and code, run in order, page by page."""

import re
import shlex
import sys

import pytest
import typer
from driver import ROOT

from arena.cli.main import make_app

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
MATCHES = {f"arena {name}": 1 for name in ("host", "compare", "tournament", "ladder run")}
MATCHES["arena tune"] = 48
STARTED_AFRESH = set()
"""The commands that have run once in a new Python. Later runs are forked, which is quicker."""


def blocks(page):
    return re.findall(r"```(\w+)\n(.*?)```", page.read_text(), re.DOTALL)


def commands(text):
    lines = (line.removeprefix("$ ") for line in text.splitlines())
    return [line for line in lines if line.startswith("arena ")]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_pages_commands_and_code_run(arena, page, request):
    """Commands that play are cut short. Those that wait for others are only parsed."""
    for name in ("ann", "bob"):
        arena.bot(f"submissions/{name}.py")
    for language, text in blocks(page):
        if language == "python":
            named = re.match(r"# (\w+\.py)\n", text)
            file = arena.write(named[1] if named else "snippet.py", text)
            arena.spawn(sys.executable, file).finish()
        for line in commands(text):
            line, _, target = line.partition(" > ")
            words = shlex.split(line, comments=True)[1:]
            parse(words)
            if {"--sandbox", "--entries"} & set(words):
                request.getfixturevalue("sandbox")
            if language == "sh" and words[0] != "web":
                cut = [f"--matches={n}" for start, n in MATCHES.items() if line.startswith(start)]
                start = arena.start if words[0] in STARTED_AFRESH else arena.start_afresh
                STARTED_AFRESH.add(words[0])
                printed = start(*words, *cut).finish().stdout
                if target:
                    arena.write(target, printed)


def parse(words):
    command = typer.main.get_command(make_app(words[0]))
    while hasattr(command, "commands"):
        command, words = command.commands[words[0]], words[1:]
    command.make_context("arena", list(words))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        linked = page.parent / target if target else page
        assert linked.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-").lower() for h in headings]
