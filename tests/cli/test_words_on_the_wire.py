"""A bot in a run gets the same words as a bot in this process."""

from driver import NO_FAULTS

from sample_bots.random import RandomBot
from uno_sdk import Rules, load_bot, play


def test_a_launched_bot_is_told_what_the_engines_own_view_describes(arena):
    told = arena.folder / "told.txt"
    choose = f"""
        with open({str(told)!r}, "a") as file:
            file.write(repr(view.describe()) + "\\n")
        return view.find_action(f"Answer: {{view.rng.choice(view.legal_actions)}}")
    """
    bot, rules = arena.bot("reader.py", choose), ("--rules", "party", "--rule", "target=150")
    game = ("--seed", 1, "--matches", 3, "--move-time", "off")
    assert (
        arena.json("host", bot, "random", "random", *rules, *game)["bots"][0]["faults"] == NO_FAULTS
    )
    launched = sorted(told.read_text().splitlines())
    told.unlink()
    bots = [load_bot(arena.folder / bot), RandomBot, RandomBot]
    play(bots, 3, rules=Rules.preset("party", target=150), seed=1)
    assert launched == sorted(told.read_text().splitlines()) and len(launched) > 30
