"""A bot that worked for its author, and fails in the arena, is told the true cause."""

import pytest
from submitting import notebook

CHECK = ("--rules", "official", "--single-round")
BOT = (
    "{}\nfrom uno_sdk import Bot\nclass B(Bot):\n    def choose(self, v): return v.legal_actions[0]"
)
MOUNT = "from google.colab import drive\ndrive.mount('/content/drive')"
SUBMISSIONS = {
    "Write that path with /": {"bot.py": r"open('data\\w.txt')", "data/w.txt": ""},
    "It has w.txt. Capitals count": {"bot.py": "open('W.TXT')", "w.txt": ""},
    "It has Helper.py. Capitals count": {"bot.py": "import helper", "Helper.py": ""},
    "on its author's machine": {"bot.py": r"open('C:\\Users\\a\\w.txt')"},
    "msvcrt exists only on Windows": {"bot.py": "import msvcrt"},
    "give open() its encoding": {"bot.py": "open('w.txt').read()", "w.txt": b"caf\xe9 au lait"},
    "Submit its whole folder": {"bot.py": "open('w.txt')"},
    "Windows line endings": {"bot.toml": 'command = "sh a.sh"', "a.sh": "cd .\r\nexit 1\r\n"},
    "That is a Windows program": {"bot.toml": 'command = "py bot.py"'},
    "Write its paths with /": {"bot.toml": r'file = "src\main.py"'},
    "Google Drive cannot be mounted": {"a.ipynb": notebook(MOUNT, BOT.format("open('drive/w')"))},
}


@pytest.fixture(scope="module")
def problems(shared_arena, sandbox):
    for number, files in enumerate(SUBMISSIONS.values()):
        for name, content in files.items():
            (path := shared_arena.folder / f"in/{number}/{name}").parent.mkdir(0o777, True, True)
            content = BOT.format(content) if name == "bot.py" else content
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
    done = shared_arena("check", "--entries", "in", *CHECK, "--json", status=1)
    return {bot["name"]: bot["problem"] for bot in done.json["bots"]}


@pytest.mark.parametrize(("number", "said"), list(enumerate(SUBMISSIONS)))
def test_the_cause_is_named(problems, number, said):
    assert said in problems[str(number)] and "must add the package" not in problems[str(number)]


def test_check_warns_of_what_works_only_at_home(arena):
    arena.write("w.txt", "1")
    arena.write("lone.py", BOT.format("open('w.txt')"))
    arena.write("learner/bot.py", BOT.format("open('q.pkl', 'w')"))
    said = " ".join(arena("check", "lone.py", "learner", "master", *CHECK).stderr.split())
    assert "lone names w.txt" in said and "submit that folder" in said
    assert "learner wrote q.pkl" in said and "gone when the process ends" in said
    assert said.count("Warning") == 2
