"""With only a contest's address: its manual, its wheel and `--like`."""

import html
import http.server
import io
import json
import re
import sys
import sysconfig
import threading
import tomllib
import zipfile
from importlib import metadata
from urllib.parse import urldefrag, urljoin

import pytest
from contesting import GOOD, Served, configure
from driver import ROOT
from packaging.requirements import Requirement

import arena as package
from arena.contest.web.docs import game_variables
from arena.contest.web.markdown import safe_markdown
from arena.contest.web.wheel import wheel_version
from arena.packages import NOT_FOR_ENTRANTS
from arena.runner.settings import read_game
from arena.transport.site_client import SiteClient, install_words
from arena.web.rendering import render
from uno_engine import COMPILED
from uno_engine.options import OPTIONS

GAME = ("--rules", "party", "--single-round", "--move-time", "750ms", "--time-bank", "3s")


@pytest.fixture(scope="module")
def contest(shared_arena, sandbox):
    shared_arena("contest", "init", *GAME, "--players", 3)
    configure(shared_arena, house="[]")
    return Served(shared_arena, {}).serve("--memory-limit", "600M")


def words_of(page):
    return " ".join(html.unescape(re.sub("<[^>]*>", "", page)).split())


def game_in(folder):
    game = json.loads((folder / "run.json").read_text())["game"]
    return {key: game[key] for key in ("rules", "players", "move_time", "time_bank")}


def test_every_link_in_the_manual_leads_to_a_page_and_a_heading_of_the_site(contest):
    pages, waiting = {}, ["/docs/"]
    for address in waiting:
        path, anchor = urldefrag(address)
        if path not in pages:
            pages[path] = contest.ask(path)
            assert pages[path].status == 200, path
            links = (urljoin(path, link) for link in re.findall('href="(.*?)"', pages[path].text))
            waiting += {link for link in links if link.startswith("/docs/")}
        assert not anchor or f'id="{anchor}"' in pages[path].text, address
    for path, sentence in {
        "/docs/": "tables of 3",
        "/docs/notation": "A wild names its colour",
        "/docs/tutorial": "How the starter works",
        "/docs/guide": "Find out why it loses",
        "/docs/sdk": "The points that it costs",
        "/docs/protocol": "Answer each decision with one line",
        "/docs/referee.proto": "service RefereeService",
    }.items():
        assert sentence in words_of(pages[path].text)
    assert not [path for path, page in pages.items() if re.search(r'href="[^"]*\.md', page.text)]


@pytest.mark.parametrize("page", ["team?open=draft:1#write", "team/tries/1/2", "docs/", "#top"])
def test_any_address_of_the_site_stands_for_its_home_page(contest, page):
    site = SiteClient(contest.url + page, None, "")
    assert (site.describe().players, site.url) == (3, contest.url)


def game_page(**rule):
    return render("rules_in_words", None, **game_variables(read_game({"rule": rule}, 2)))


def test_the_game_in_words_follows_every_option():
    pages = [game_page()]
    for name, option in OPTIONS.items():
        others = [choice for choice in option.choices if choice != option.default]
        for value in others or ([not option.default] if option.default in (True, False) else [1]):
            pages.append(game_page(**{name: value}))
    assert len(set(map(words_of, pages))) == len(pages) > len(OPTIONS)
    assert "R2yes G5yes RSyes B9no YDno Wyes W4as a bluff" in words_of(game_page())
    enforced = words_of(game_page(wild_draw_four="enforced"))
    assert "W4no" in enforced and "challenge" not in enforced


@pytest.mark.parametrize("path", ["/", "/docs/"])
def test_the_clock_is_stated_with_its_bank(contest, path):
    assert "750 ms for each decision, and a bank of 3 s" in words_of(contest.ask(path).text)


def test_the_site_states_what_the_sandbox_has(contest):
    said = words_of(contest.ask("/docs/sandbox").text)
    for fact in (
        "750 ms for each decision, and a bank of 3 s",
        "forfeits a match after 3 faults",
        "600 MiB",
        sys.version.split()[0],
        f"numpy {metadata.version('numpy')}",
        "keeps nothing between matches",
    ):
        assert fact in said
    assert ("g++ " in said) != ("C++ bots cannot run" in said)


def test_an_organisers_text_is_markdown_that_runs_and_loads_nothing():
    text = "# Hi\n**Win** <script>x</script> [a](javascript:x) ![b](https://example.org/b.png)"
    assert safe_markdown(text) == (
        "<h2>Hi</h2>\n<p><strong>Win</strong> &lt;script&gt;x&lt;/script&gt; [a](javascript:x) "
        '<a href="https://example.org/b.png">b</a></p>\n'
    )


def pip_install(contest, arena, target, *options):
    """Run the site's own line, and return the folder that it fills."""
    line = re.search(r"pip install [^<]+", contest.ask("/docs/install").text)[0]
    offline = ("--no-index", "--no-deps", "--no-compile", "--no-cache-dir", "--target", target)
    arena.spawn(sys.executable, "-m", *line.split(), *offline, *options).finish()
    return arena.folder / target


def test_pip_installs_the_servers_version_which_can_give_out_the_same_wheels(contest, arena):
    site = pip_install(contest, arena, "site")
    (installed,) = metadata.distributions(path=[str(site)])
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    needs = {one for one in installed.requires if "extra ==" not in one}
    left_out = {Requirement(one).name for one in needs ^ set(project["dependencies"])}
    assert left_out == set(NOT_FOR_ENTRANTS) and installed.version == wheel_version()
    path = f"{site}:{sysconfig.get_path('purelib')}"
    said = arena.spawn(site / "bin/arena", "--version", PYTHONPATH=path).finish().stdout
    engine = "compiled" if COMPILED else "interpreted"
    assert said == f"uno-arena {package.__version__} ({engine} engine)\n"
    again = """
        import pathlib
        from arena.contest.web import wheel
        offered = wheel.offered_wheels(pathlib.Path(), print)
        wheel.project_file("docs/rules.md").write_text("An upgrade while the server runs.")
        for name, each in offered.items():
            pathlib.Path(name).write_bytes(each.content)
    """
    arena.python(again, PYTHONPATH=path)
    made = [*arena.folder.glob("*.whl")]
    assert len(made) == 1 + COMPILED
    for wheel in made:
        assert wheel.read_bytes() == contest.ask(f"/wheel/{wheel.name}").body
    assert f"uno-arena=={wheel_version()}" in contest.ask("/wheel/uno_arena-0.1-any.whl").text


def test_pip_takes_the_organisers_wheel_for_its_system_or_else_the_pure_one(contest, arena):
    pure = contest.ask(f"/{contest.ask('/api/contest').json['wheel']}").body
    with zipfile.ZipFile(io.BytesIO(pure)) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    files |= {"uno_engine/state.pyd": "compiled", "uno_arena-0.3.0.dist-info/METADATA": "whole"}
    name = "contest/wheels/uno_arena-0.3.0-cp312-cp312-{}.whl".format
    contest.arena.zip(name("win_amd64"), files)
    contest.arena.zip(name("win32"), files | {"arena/errors.py": "# Of another version."})
    contest.arena.write(name("win_arm64"), "It is still being copied.")
    windows = ("--python-version", "3.12", "--platform")
    site = pip_install(contest, arena, "amd64", *windows, "win_amd64")
    assert (site / "uno_engine/state.pyd").read_text() == "compiled"
    assert [one.version for one in metadata.distributions(path=[str(site)])] == [wheel_version()]
    site = pip_install(contest, arena, "win32", *windows, "win32")
    assert (site / "uno_engine/state.py").exists()
    assert not [*site.rglob("*.pyd"), *site.rglob("*.so")]
    assert contest.server.stderr.count("is not given to entrants") == 2
    assert "win32.whl is not given to entrants: it is not of the server's" in contest.server.stderr


def test_the_line_has_pip_trust_a_site_on_plain_http_unless_it_is_on_loopback():
    wheel = "wheel/uno_arena-1+h2-py3-none-any.whl"
    for url in ("https://uno.example.org/", "http://127.0.0.1:8000/"):
        assert install_words(url, wheel)[2:] == ["--find-links", f"{url}wheel/", "uno-arena==1+h2"]
    assert install_words("http://lab:8000/uno/", wheel)[-2:] == ["--trusted-host", "lab:8000"]


def test_like_gives_each_command_the_contests_game_and_other_flags_still_win(contest, arena):
    wanted, like = game_in(contest.arena.folder / "contest"), ("--like", contest.url)
    hosted = arena("host", "random", "greedy", *like, "--matches", 3, "--out", "host")
    assert "greedy fills 1 empty seat" in hosted.stderr and "uno-arena" not in hosted.stderr
    arena.greedy("tuned.py", body="def setup(self, depth=1): pass")
    like = ("--like", "host")
    arena("compare", "random", "greedy", *like, "--matches", 3, "--out", "compare")
    arena("check", "random", *like, "--out", "check")
    tuning = arena.start("tune", "tuned.py", "--range", "depth=1:2", *like, "--out", "tune")
    arena.wait_for_matches("tune")
    tuning.process.kill()
    arena.start("play", *like, "--listen", "127.0.0.1:0", "--out", "play").expect("Your table")
    for folder in ("host", "compare", "check", "tune", "play"):
        assert game_in(arena.folder / folder) == wanted, folder
    changed = ("--move-time", "2s", "--rule", "jump_in=false", "--matches", 3, "--out", "changed")
    arena("host", "random", *like, *changed)
    rules = wanted["rules"] | {"jump_in": False}
    assert game_in(arena.folder / "changed") == wanted | {"move_time": 2, "rules": rules}
    assert "tables of 3" in arena.refuses("host", *["random"] * 4, *like)
    assert "is neither" in arena.refuses("host", "random", "--like", "uno.example.org")
    assert "contest's address" in arena.refuses("host", "random", "--like", f"{contest.url}typo")


def test_a_client_is_told_when_it_is_too_old(contest, arena):
    wheel = "wheel/uno_arena-99.0.0+h1-py3-none-any.whl"
    newer = contest.ask("/api/contest").json | {"version": "99.0.0+h1", "wheel": wheel}
    newer["rules"]["a_new_rule"] = True
    answers = {"/api/contest": newer, "/api/team": {"refusal": "it has closed."}}

    class Newer(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps(answers[self.path]).encode())

    with http.server.HTTPServer(("127.0.0.1", 0), Newer) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/"
        submitted = arena("submit", arena.write("bot.py", GOOD), url, "--token", "x", status=1)
        for said in (submitted.stderr, arena.refuses("host", "random", "--like", url)):
            line = f"pip install --find-links {url}wheel/ uno-arena==99.0.0+h1"
            assert "too old" in said and line in " ".join(said.split())
        server.shutdown()
