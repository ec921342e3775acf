"""The shared deals that submissions play before a tournament, to find those that choose alike."""

import json

DICE = "import random\nrandom.seed({})"
BY_DICE = "return random.choice([a for a in view.legal_actions if a.card] or view.legal_actions)"
AFTER_ONE_MATCH = """
    def setup(self):
        begun.append(self)

    def choose(self, view):
        if len(begun) > 1 and tried:
            {}
        return super().choose(view)
    """
TRIED = "import os, time\nbegun, tried = [], '.uno-arena-' in __file__"
BRIEF = ("--single-round", "--matches", 6)


def test_copies_of_a_bot_with_global_state_agree_in_every_position(arena):
    bots = [arena.bot(f"{name}.py", BY_DICE, DICE.format(name == "c")) for name in "abc"]
    (group,) = arena.json("tournament", *bots, *BRIEF)["alike"]
    assert group["bots"] == ["a", "b"]
    assert group["alike"] == group["positions"] > 300


def test_a_bot_that_fails_only_in_the_later_deals_is_still_entered(arena):
    failures = {"raises": "raise ValueError", "dies": "os._exit(3)"}
    bots = []
    for name, failure in failures.items():
        marked = f"open({str(arena.folder / name)!r}, 'w').close(); {failure}"
        bots.append(arena.greedy(f"{name}.py", TRIED, AFTER_ONE_MATCH.format(marked)))
    result = arena.json("tournament", *bots, *BRIEF)
    assert (result["broken"], result["matches"]) == ([], 6)
    assert [name for name in failures if (arena.folder / name).exists()] == ["raises", "dies"]


def test_a_bot_that_turns_slow_in_the_later_deals_is_cut_short_and_still_entered(arena):
    tally = arena.folder / "asked"
    slow = f"open({str(tally)!r}, 'a').write('.'); time.sleep(0.25)"
    bot = arena.greedy("slow.py", TRIED, AFTER_ONE_MATCH.format(slow))
    result = arena.json("tournament", bot, "random", *BRIEF)
    assert (result["broken"], result["matches"]) == ([], 6)
    assert 0 < len(tally.read_text()) < 19  # Not even once at each table.


def test_the_sample_bots_choices_are_cached_for_each_game(arena):
    def alike(turns):
        bots = (arena.greedy("my.py"), "random")
        result = arena.json("tournament", *bots, *BRIEF, "--rule", f"max_turns={turns}")
        return [group["bots"] for group in result["alike"]]

    arena.environment["XDG_CACHE_HOME"] = str(arena.folder / "cache")
    assert alike(20) == [["sample:greedy", "my"]]
    (file,) = arena.folder.glob("cache/uno-arena/choices/*.json")
    known = json.loads(file.read_text())
    known["sample:greedy"], known["sample:expert"] = known["sample:expert"], known["sample:greedy"]
    file.write_text(json.dumps(known))
    assert alike(20) == [["sample:expert", "my"]]
    assert alike(21) == [["sample:greedy", "my"]]
