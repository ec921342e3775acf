import pytest

from arena.bots.arguments import read_bots
from arena.errors import InputError
from arena.runner.options import GameOptions
from arena.runner.settings import read_rules
from uno_engine import Rules
from uno_engine.options import OPTIONS, PRESETS

CLEAN = '# Café rules\npreset = "strict"\nhand_size = 5\nstacking = true\n'


def rules_from(tmp_path, content):
    path = tmp_path / "house rules.toml"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_rules(GameOptions(rules=str(path)))


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.encode("cp1252"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("hand_size", "Hand-Size")
        .replace("preset", "PRESET")
        .replace("strict", "Strict"),
        CLEAN.replace('"strict"', "“strict”").replace(" = 5", "\u00a0= 5"),
        CLEAN.replace('"strict"', "strict").replace("true", "True"),
        "[rules]\n" + CLEAN,
        CLEAN + "# " + "." * 200 + " 0.1," * 200,
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(tmp_path, content):
    assert rules_from(tmp_path, content) == Rules.preset("strict", hand_size=5, stacking=True)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("hand_size = 5\nHand-Size = 6", "sets hand_size twice"),
        ("hand_size = 5\n[rules]\nhand_size = 6", "sets hand_size twice"),
        ("handsize = 5", "Did you mean 'hand_size'"),
        ("hand_size = 5.5", "whole number"),
        ("", "sets nothing"),
        ("hand_size 5", "line 1"),
        ("preset = 'partie'", "Did you mean 'party'"),
        ("#" * 70_000, "over the limit"),
        ("a." * 30_000 + "a = 1", "16 deep"),
        ("[" + '"a b" . ' * 3000 + "a]", "16 deep"),
        ("“a”." * 3000 + "a = 1", "16 deep"),
        ("a = " + "[" * 99 + "]" * 99, "16 deep"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_file_is_refused_with_its_name_and_the_cause(tmp_path, content, message):
    with pytest.raises(InputError, match=f"house rules.toml.*{message}"):
        rules_from(tmp_path, content)


def test_arena_rules_explains_everything_and_prints_a_file_that_reads_back(arena, tmp_path):
    printed = arena("rules").stdout
    assert all(name in printed for name in [*OPTIONS, *PRESETS])
    assert rules_from(tmp_path, arena("rules", "lowest-wins").stdout) == Rules.preset("lowest-wins")


def test_bot_toml_is_read_as_forgivingly(tmp_path):
    (tmp_path / "bot.toml").write_bytes(
        'Name = "Zoë"\r\nCOMMAND = "sh run.sh"\r\n'.encode("utf-8-sig")
    )
    (bot,) = read_bots([str(tmp_path)])
    assert (bot.name, bot.command) == ("Zoë", ("sh", "run.sh"))


@pytest.mark.parametrize(
    ("argument", "name"),
    [
        ("=1+1=random", "=1+1"),
        ("a.b=cmd:sh -c x=1", "a.b"),
        ("remote:alice", "alice"),
        ("a\u200db=random", "a\u200db"),
        ("cmd:sh", "sh"),
    ],
)
def test_names(argument, name):
    assert read_bots([argument])[0].name == name
