"""A file that works as a script works as a bot, wherever it is run."""

import enum
import pathlib
import re
import shlex
import sys
import venv
from decimal import Decimal

import pytest
from driver import NO_FAULTS, read_log

from uno_sdk import Bot, BotError, Color, load_bot
from uno_sdk.params import read_params

GAME = ("--single-round", "--move-time", "60s", "--no-duplicate")
BY_NAME = """
import importlib, multiprocessing, pathlib, pickle, sys
from concurrent.futures import ProcessPoolExecutor
from uno_sdk import Bot

SAVED = pathlib.Path(__file__).with_name("model.pickle")
found = []

class Model:
    pass

def pick(model):
    return importlib.import_module("tuning").PLACE

class ByName(Bot):
    def choose(self, view):
        if not found:
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
                found.append(pool.submit(pick, pickle.loads(SAVED.read_bytes())).result())
        return view.legal_actions[found[0]]

if __name__ == "__main__":
    SAVED.write_bytes(pickle.dumps(Model()))
"""


def by_name(arena, file="bot.py"):
    arena.write("mine/tuning.py", "PLACE = 0")
    arena.write("mine/bot.toml", f"file = {file!r}")
    script = arena.write(f"mine/{file}", BY_NAME)
    arena.spawn(sys.executable, "-P", script).finish()
    return "mine"


def faultless(result):
    return result["matches"] > 0 and all(bot["faults"] == NO_FAULTS for bot in result["bots"])


@pytest.mark.parametrize("file", ["bot.py", "random.py", "my bot v1.2.PY"])
def test_pools_pickles_and_modules_are_found_by_name(arena, file):
    bot = by_name(arena, file)
    assert faultless(arena.json("host", bot, "greedy", *GAME, "--matches", 1))


def test_also_in_a_ladder_the_sandbox_debug_join_and_play(arena, sandbox):
    arena("ladder", "add", by_name(arena), "greedy", *GAME)
    assert faultless(arena.json("ladder", "run", "--matches", 1, "--sandbox"))
    assert "Run now, it chooses" in arena("debug", "ladder", 1, 1, "mine").stdout
    host = arena.start("host", "greedy", "remote:far", *GAME, "--matches", 1, "--json")
    arena("join", "mine", *shlex.split(host.expect(r"arena join mybot.py (.*)\n")[1]))
    assert faultless(host.finish().json)
    playing = """
        from uno_sdk import load_bot, play
        if __name__ == "__main__":
            print(sum(play([load_bot("mine/bot.py")] * 2, 1).wins))
        """
    assert arena.python(playing) == "1.0\n"


def test_two_bots_in_one_process_each_have_their_own_modules_and_the_caller_keeps_its(arena):
    body = """
        early = tuning.VERSION
        def late(self):
            import notes.deep
            return notes.deep.VERSION
        def setup(self):
            print(self.early, self.late(), importlib.import_module("tuning").VERSION)
        """
    arena.write("tuning.py", "VERSION = 'caller'")
    for version in ("old", "new"):
        for module in ("tuning", "notes/deep"):
            arena.write(f"{version}/{module}.py", f"VERSION = {version!r}")
        arena.greedy(f"{version}/bot.py", "import importlib, tuning", body)
    printed = arena.python(
        """
        import pickle, sys, tuning
        from uno_sdk import load_bot, play
        bots = [load_bot(f"{version}/bot.py") for version in ("old", "new")]
        print(*(bot().late() for bot in pickle.loads(pickle.dumps(bots))))
        play(bots, 1)
        print(sys.modules["tuning"].VERSION)
        """
    ).splitlines()
    assert (printed[0], printed[-1]) == ("old new", "caller")
    assert sorted(printed[1:-1]) == ["new new new", "old old old"]


def test_play_gives_hosts_matches_even_for_a_bot_that_walks_a_set_if_hashing_is_fixed(arena):
    arena.bot("ordered.py", "return max(dict.fromkeys(view.legal_actions), key=lambda a: 0)")
    arena.bot("unordered.py", "return max(set(view.legal_actions), key=lambda a: 0)")
    script = """
        from uno_sdk import load_bot, play
        print(list(play([load_bot("{}.py")] * 2, 1, seed=1).matches[0].result.scores))
        """
    for name, hashing in (("ordered", "7"), ("unordered", "0")):
        arena("host", f"{name}.py", f"{name}.py", "--matches", 1, "--seed", 1, "--out", name)
        (match,) = read_log(arena.folder / name)
        assert arena.python(script.format(name), PYTHONHASHSEED=hashing) == f"{match['scores']}\n"


def test_a_module_of_its_own_that_python_hides_is_named(tmp_path):
    (tmp_path / "statistics.py").write_text("def odds(): pass")
    (tmp_path / "bot.py").write_text("from statistics import odds")
    with pytest.raises(BotError, match=r"hides statistics\.py\. Rename that file"):
        load_bot(tmp_path / "bot.py")


class Mood(enum.Enum):
    CALM = 1


class Typed(Bot):
    def setup(
        self, depth=2, rate=0.5, loose: float = 1, bold=False, order=(1,), table={},  # noqa: B006
        color=Color.RED, mood=Mood.CALM, file=pathlib.Path(), cap: int = None, extra=None,  # noqa: RUF013
    ):  # fmt: skip
        pass


@pytest.mark.parametrize(
    ("name", "text", "value"),
    [
        *[("depth", "3", 3), ("depth", "1e3", 1000), ("rate", "2", 2.0), ("loose", "2.5", 2.5)],
        *[("bold", "True", True), ("order", "[2, 1]", (2, 1)), ("table", '{"a": 1}', {"a": 1})],
        *[("color", "G", Color.GREEN), ("mood", "CALM", Mood.CALM), ("cap", "4", 4)],
        *[("file", "w.npy", pathlib.Path("w.npy")), ("extra", "[1]", [1])],
    ],
)
def test_a_parameter_has_its_defaults_type(name, text, value):
    read = read_params(Typed, {name: text})[name]
    assert (read, type(read)) == (value, type(value))


@pytest.mark.parametrize(
    "setting",
    "depth=2.5 depth=true depth=NaN rate=high bold=2 order=1,2 table=[] color=P cap=x".split(),  # noqa: SIM905
)
def test_or_it_is_refused(setting):
    name, text = setting.split("=")
    with pytest.raises(BotError, match=f"parameter {name} must be .*, not '{re.escape(text)}'"):
        read_params(Typed, {name: text})


def test_a_default_of_any_other_type_can_still_be_set():
    class Odd(Bot):
        def setup(self, depth=object(), rate=Decimal(1)):  # noqa: B008
            pass

    assert read_params(Odd, {"depth": "3", "rate": "0.1"}) == {"depth": 3, "rate": Decimal("0.1")}


def with_own_python(arena):
    """A bot that needs a package which only its own virtual environment has."""
    venv.create(arena.folder / "own/.venv", symlinks=True)
    packages = next((arena.folder / "own/.venv").glob("lib/*/site-packages"))
    (packages / "arena.pth").write_text("\n".join(sys.path))
    (packages / "only_here.py").touch()
    arena.write("own/bot.toml", 'python = ".venv/bin/python"')
    arena.greedy(
        "own/bot.py", "import only_here", "def setup(self, depth=1): print('depth', depth)"
    )
    return "own"


def test_debug_uses_the_bots_own_interpreter_and_only_its_own_parameters(arena):
    bots = (with_own_python(arena), "own", "--param", "own.depth=7", "--param", "own-2.depth=7")
    arena("host", *bots, *GAME, "--matches", 1, "--out", "run")
    assert "depth 7" in arena("debug", "run", 1, 1, "own").stdout
    assert "depth 9" in arena("debug", "run", 1, 1, "own", "--param", "own.depth=9").stdout
    other = arena.greedy("own.py", body="def setup(self, depth=1): print('depth', depth)")
    assert "depth 1" in arena("debug", "run", 1, 1, other).stdout


def test_join_passes_parameters_to_a_program_and_a_ladder_names_its_environment(arena):
    added = arena("ladder", "add", with_own_python(arena), *GAME).stdout
    assert f"{arena.folder / 'own/.venv'}, which is not copied" in added
    host = arena.start("host", "greedy", "remote:far", *GAME, "--matches", 1)
    invitation = shlex.split(host.expect(r"arena join mybot.py (.*)\n")[1])
    assert "depth must be" in arena.refuses("join", "own", *invitation, "--param", "own.depth=x")
    assert "depth 5" in arena("join", "own", *invitation, "--param", "own.depth=5").stdout
