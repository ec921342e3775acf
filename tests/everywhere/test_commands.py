"""An author's and a teacher's commands, as they must work on every system."""

import csv
import json
import re
import subprocess
from urllib.request import Request, urlopen

import pytest
from driver import ARENA, BRIEF_PROOF, LINUX, NO_FAULTS, WINDOWS, games, read_log

from arena import open_run
from arena.system.file_names import fit_for_windows

SHORT = ("--single-round", "--seed", 1, "--move-time", "5s")


def test_an_author_makes_a_bot_plays_it_and_looks_into_the_run(arena):
    arena("new", "my bôt")
    assert "fine" in arena("check", "my bôt.py").stdout
    whole_path = arena.folder / "my bôt.py"
    result = arena.json("host", f"mine={whole_path}", "greedy", *SHORT, "--matches", 6)
    assert [bot["faults"] for bot in result["bots"]] == [NO_FAULTS] * 2
    run = result["run"]
    assert arena.json("stats", run)["matches"] == 6
    assert "agrees with all 6" in arena("verify", run).stdout
    assert [bot["name"] for bot in arena.json("review", run, "--bot", "mine")["bots"]] == ["mine"]
    assert "mine" in arena("replay", run, 1).stdout
    arena("replay", run, 1, "--html", "a match.html")
    assert "mine" in (arena.folder / "a match.html").read_text("utf-8")
    assert "matches.parquet: 12 rows" in arena("export", run).stdout
    asked = next(iter(open_run(arena.folder / run).decisions(bot="mine", match=1)))
    assert "Run now, it chooses" in arena("debug", run, 1, asked.number, whole_path).stdout


def test_compare_and_tune_reach_their_verdicts(arena):
    comparison = arena.json("compare", "greedy", "random", "--elo1", 200, "--seed", 1)
    assert comparison["verdict"] == "better"
    setup = "def setup(self, whim=0.5):\n    self.whim = whim\n"
    choose = "def choose(self, view):\n    draws = random.random() < self.whim\n"
    choose += "    return view.legal_actions[-1] if draws else super().choose(view)"
    bot = arena.greedy("moody.py", "import random", body=setup + choose)
    flags = ("--range", "whim=0:1", "--against", "greedy", "--matches", 200, "--seed", 1)
    assert (
        arena.json("tune", bot, *flags, *BRIEF_PROOF, "--rule", "max_turns=80")["params"]["whim"]
        < 0.5
    )


def test_jobs_and_the_python_api_play_the_same_matches(arena):
    arena("host", "random", "greedy", *SHORT, "--matches", 8, "--jobs", 2, "--out", "jobs")
    printed = arena.python("""
        import arena
        result = arena.host(["random", "greedy"], matches=8, single_round=True, seed=1, out="api")
        print(result.matches, len([*arena.open_run("api").decisions(match=1)]) > 0)
        """)
    assert printed.split() == ["8", "True"]
    assert games(arena.folder / "jobs") == games(arena.folder / "api")


def test_a_ladder_keeps_bots_whose_names_windows_forbids_for_files(arena):
    arena.greedy("it.py", top="print('I was here')")
    arena("ladder", "add", "con=it.py", "nul.x=it.py", "why?*=random", *SHORT)
    assert arena.json("ladder", "run", "--matches", 6)["matches"] == 6
    arena("report", "ladder", "--out", "report")
    names = [path.name for path in arena.folder.rglob("*")]
    assert names == [*map(fit_for_windows, names)]
    printed = [path.read_text() for path in (arena.folder / "ladder/output").glob("*.log")]
    assert sum("I was here" in text for text in printed) == 2


def test_a_teacher_marks_submissions_without_the_sandbox(arena):
    good = (arena.folder / arena.greedy("good.py")).read_text()
    arena.zip("class/Zoë.zip", {"my bot/bot.py": good, "my bot/notes: aux?.txt": "", "aux.txt": ""})
    arena.write("class/bob.py", "def (")
    flags = ("--entries", "class", "--no-sandbox", "--matches", 4, "--out", "run", *SHORT)
    arena("tournament", "random", *flags, status=None)
    arena("report", "run", "--out", "report")
    with (arena.folder / "report/marks.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = {row[0]: " ".join(row) for row in csv.reader(file)}
    assert "SyntaxError" in rows["bob"] and "Zoë" in rows
    assert {*read_log(arena.folder / "run")[0]["bots"]} == {"Zoë", "random"}


@pytest.mark.skipif(LINUX, reason="Linux has the sandbox")
def test_what_needs_the_sandbox_says_why_and_what_to_do(arena):
    arena.greedy("class/ann.py")
    way = "wsl --install" if WINDOWS else "lima"
    said = arena.refuses("tournament", "random", "--entries", "class")
    assert "needs Linux" in said and way in said and "--no-sandbox" in said
    assert way in arena.refuses("host", "random", "greedy", "--sandbox")
    arena("contest", "init")
    assert way in arena.refuses("contest", "serve", "--listen", "127.0.0.1:0")
    assert not (arena.folder / "runs").exists()


def test_text_that_a_pipe_cannot_hold_is_replaced_and_json_stays_whole(arena):
    arena.bot("李.py", "view.note('→ 🂡')\nprint('→ 李')\nreturn view.legal_actions[0]")
    narrow = {"PYTHONIOENCODING": "cp437"}
    flags = (*SHORT, "--matches", 2, "--out", "run")
    table = arena.spawn(*ARENA, "host", "李.py", "greedy", *flags, **narrow)
    table.process.wait()
    assert table.process.returncode == 0
    rows = arena("stats", "run", "--json", **narrow).json["bots"]
    assert {row["name"] for row in rows} == {"李", "greedy"}
    assert "→ 李" in (arena.folder / "run/output/李.log").read_text("utf-8")
    arena.bot("says.py", "print('-> ? é'.replace('?', '李'))\nreturn view.legal_actions[0]")
    command = [*ARENA, "debug", "run", "1", "1", "says.py"]
    said = subprocess.check_output(command, cwd=arena.folder, env=arena.environment | narrow)
    assert "-> ? é" in said.decode("cp437")


def test_a_bot_saved_in_a_code_page_is_told_so_unless_it_declares_it(arena):
    code = (arena.folder / arena.greedy("ansi.py", top="print('café')")).read_text("utf-8")
    (arena.folder / "ansi.py").write_text(code, "cp1252")
    (arena.folder / "declared.py").write_text(f"# coding: cp1252\n{code}", "cp1252")
    checked = arena.json("check", "ansi.py", "declared.py", "--rules", "strict", status=1)
    assert [bot["ok"] for bot in checked["bots"]] == [False, True]
    assert re.search(r"ansi.py, line \d, is not UTF-8", json.dumps(checked))


def test_the_pages_are_served_and_a_person_plays_a_round(arena):
    flags = ("--no-browser", "--listen", "127.0.0.1:0", "--out", "run", *SHORT)
    url = arena.start("play", "greedy", *flags).expect(r"http://\S+/")[0]
    with urlopen(url) as page:
        token = re.search(r'data-token="([^"]+)"', page.read().decode())[1]
    with urlopen(f"{url}static/play.js") as script:
        assert script.headers.get_content_type() == "text/javascript"

    def ask(path, **body):
        sent = json.dumps(body).encode() if body else None
        with urlopen(Request(url + path, sent, {"X-Arena-Token": token})) as answer:
            return json.load(answer)

    table = ask("api/table")
    while not table["review"]:
        if question := table["question"]:
            ask("api/answer", question=question["number"], action=question["actions"][0]["text"])
        table = ask(f"api/table?version={table['version']}")
    viewer = arena.start("web", "run", "--listen", "127.0.0.1:0").expect(r"http://\S+/")[0]
    with urlopen(f"{viewer}matches/1") as page:
        assert "greedy" in page.read().decode()


def test_a_bot_joins_a_host(arena):
    flags = ("--listen", "127.0.0.1:0", "--matches", 4, "--json", *SHORT)
    host = arena.start("host", "remote:far", "greedy", *flags)
    address, token = host.expect(r"arena join \S+ (\S+) --token (\w+)").groups()
    arena("join", arena.greedy("it.py"), address, ARENA_TOKEN=token)
    assert (host.finish().json["matches"], host.json["bots"][0]["faults"]) == (4, NO_FAULTS)
