"""A folder or file of the user's that has a sample bot's name."""

import pytest

from arena.bots.arguments import read_bots_and_submissions
from arena.bots.spec import SAMPLES
from arena.checking.commands import reference_bots
from arena.errors import InputError


def read(name):
    entrants = read_bots_and_submissions([name], [])
    notes = [note for receipt in entrants.receipts.values() for note in receipt.done]
    return entrants.bots[0], " ".join(notes)


@pytest.mark.parametrize("name", SAMPLES)
def test_a_users_own_bot_is_never_silently_replaced(arena, monkeypatch, name):
    monkeypatch.chdir(arena.folder)
    bot, note = read(name)
    assert (bot.path, note) == (SAMPLES[name], "")
    arena.bot(f"{name}.py")
    bot, note = read(name)
    assert (bot.path, note) == (SAMPLES[name], f"this is the sample bot. Yours is {name}.py")
    arena.bot(f"{name}/bot.py")
    bot, note = read(name)
    if name == "llm":  # The folder played under this name before the sample existed.
        assert (bot.path, bot.argument) == (arena.folder / "llm/bot.py", "./llm")
        assert "your own folder" in note
    else:
        assert (bot.path, note) == (SAMPLES[name], f"this is the sample bot. Yours is ./{name}")


def test_a_folder_without_a_bot_says_how_to_reach_the_sample(arena, monkeypatch):
    monkeypatch.chdir(arena.folder)
    (arena.folder / "llm").mkdir()
    with pytest.raises(InputError, match=r"empty\. To play the sample llm, rename this folder"):
        read("llm")


def test_a_run_that_is_called_llm_does_not_hide_the_sample(arena, monkeypatch):
    monkeypatch.chdir(arena.folder)
    arena.write("llm/run.json", "{}")
    assert read("llm")[0].path == SAMPLES["llm"]


def test_a_tournament_never_starts_llm_to_look_for_copies_of_the_samples():
    assert {bot.path for bot in reference_bots()} & {*SAMPLES.values()} == {
        file for name, file in SAMPLES.items() if name != "llm"
    }
