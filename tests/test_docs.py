"""The manual's commands and code, run page by page, as CONTRIBUTING.md describes."""

import re
import shlex
import sys

import pytest
import typer
from driver import ROOT

from arena.cli.main import make_app

PAGES = [*sorted(ROOT.glob("*.md")), *sorted((ROOT / "docs").glob("*.md"))]
MATCHES = {f"arena {name}": 1 for name in ("host", "compare", "tournament", "ladder run")}
MATCHES["arena tune"] = 48
TIMING = re.compile(r"[\d,.]+ (µs|ms|s|min|rounds/s)\b")
STARTED_AFRESH = set()
"""The commands that have run once in a new Python. Later runs are forked, which is quicker."""


def blocks(page):
    return re.findall(r"```(\w+)\n(.*?)```", page.read_text("utf-8"), re.DOTALL)


def commands(text):
    lines = (line.removeprefix("$ ") for line in text.replace("\\\n", "").splitlines())
    return [line for line in lines if line.startswith("arena ")]


def parse(line):
    words = shlex.split(line.partition(" > ")[0], comments=True)[1:]
    command = typer.main.get_command(make_app(words[0]))
    while hasattr(command, "commands"):
        command, words = command.commands[words[0]], words[1:]
    command.make_context("arena", words)


def run(arena, line):
    """Return what a command prints on standard output."""
    program, *words = shlex.split(line, comments=True)
    if program == "python":
        return arena.spawn(sys.executable, *words).finish().stdout
    start = arena.start if words[0] in STARTED_AFRESH else arena.start_afresh
    STARTED_AFRESH.add(words[0])
    # The teacher's class has a broken bot, for which `check` exits with 1.
    return start(*words).finish(1 if line.startswith("arena check --entries") else 0).stdout


def shows(shown, printed):
    """Return whether a page shows this output. Timings and the wrapping of lines may differ."""

    def plain(text):
        return TIMING.sub("(timing)", " ".join(text.split()))

    parts = re.split(r"(?m)^\.\.\.$", shown)
    return bool(re.fullmatch(".*".join(re.escape(plain(part)) for part in parts), plain(printed)))


def download_a_class(arena):
    """Write the Canvas download of the teacher's guide, from the bots of the other guides."""
    starter, _, attacker = (
        text for language, text in blocks(ROOT / "docs/entering.md") if language == "python"
    )
    bots = {
        "roeann_101_5001_bot.py": attacker,
        "libo_102_5002_bot.py": starter,
        "diazcy_103_5003_bot.py": starter.replace("max(plays", "min(plays"),
        "foxdi_104_5004_bot.py": f"import pygame\n{starter}",
    }
    arena.zip("submissions.zip", bots)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_pages_commands_and_code_run_and_print_what_it_shows(arena, page, request):
    if page.name == "teaching.md":
        request.getfixturevalue("sandbox")
        download_a_class(arena)
    for language, text in blocks(page):
        for line in commands(text):
            parse(line)
        if language == "csv":
            arena.write("names.csv", text)
        elif language == "python":
            named = re.match(r"# (\w+\.py)\n", text)
            file = arena.write(named[1] if named else "snippet.py", text)
            if f"$ python {file.name}" not in page.read_text("utf-8"):
                run(arena, f"python {file.name}")
        elif language == "console":
            for example in re.split(r"(?m)^\$ ", text)[1:]:
                line, _, shown = example.partition("\n")
                printed = run(arena, line)
                assert shows(shown, printed), f"{line} now prints:\n{printed}"
        elif language == "sh":
            for line in (line for line in commands(text) if not line.startswith("arena web")):
                line, _, target = line.partition(" > ")
                cut = [f"--matches={n}" for start, n in MATCHES.items() if line.startswith(start)]
                printed = run(arena, shlex.join([*shlex.split(line, comments=True), *cut]))
                if target:
                    arena.write(target, printed)


@pytest.mark.parametrize(
    ("shown", "is_same"),
    [
        ("ann won 63.0%\nof 100 (9.9 s at 5 rounds/s). Done.", True),
        ("ann won 63.0%\n...\nDone.", True),
        ("ann won 64.0% of 100 (1.4 s at 1,161 rounds/s). Done.", False),
        ("ann won 63.0% of 101 (1.4 s at 1,161 rounds/s). Done.", False),
        ("ann won 63.0%", False),
        ("...\nbob\n...", False),
        ("", False),
    ],
)
def test_only_timings_and_marked_gaps_may_differ(shown, is_same):
    assert shows(shown, "ann won 63.0% of 100 (1.4 s at 1,161 rounds/s). Done.\n") == is_same


def links(page):
    found = re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8"))
    return [((page.parent / target).resolve() if target else page, at) for target, at in found]


def anchors(page):
    prose = re.sub(r"(?s)```.*?```", "", page.read_text("utf-8"))
    headings = re.findall(r"^#+ (.*)", prose, re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading).replace(" ", "-").lower() for heading in headings]


@pytest.mark.parametrize("page", [*PAGES, *ROOT.glob("examples/*/*.md")], ids=lambda p: p.name)
def test_links_lead_somewhere(page):
    for linked, anchor in links(page):
        assert linked.exists()
        assert not anchor or anchor in anchors(linked), f"{linked.name} has no #{anchor}"


def test_the_readme_lists_every_page_and_every_picture_is_used():
    assert {*ROOT.glob("docs/*.md")} <= {linked for linked, _ in links(ROOT / "README.md")}
    assert {*ROOT.glob("docs/*.webp")} <= {linked for page in PAGES for linked, _ in links(page)}
