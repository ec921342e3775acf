import re
import subprocess
import sys

import pytest
from driver import NO_FAULTS
from hypothesis import given, settings
from positions import games, position

from sample_bots.expert import Expert
from sample_bots.greedy import Greedy
from sample_bots.random import RandomBot
from sample_bots.search import Search
from uno_sdk import Bot, BotError, Rules, decide, load_bot, play

FREE = Rules.preset(target=0, wild_draw_four="free")


def test_a_launched_bot_loads_no_package_but_grpcio_and_protobuf():
    code = """
import sys
before = set(sys.modules)
import uno_sdk.launch, uno_sdk.client
print(*{m.split(".")[0] for m in sys.modules.keys() - before} - sys.stdlib_module_names)"""
    loaded = subprocess.check_output([sys.executable, "-P", "-c", code], text=True).split()
    others = {name for name in loaded if not re.search("grpc|cython|sysconfig", name)}
    assert others <= {"uno_sdk", "uno_engine", "google", "typing_extensions"}


def test_in_process_play_raises_at_the_cause():
    class Cheat(Bot):
        def choose(self, view):
            return "catch"

    with pytest.raises(ValueError, match="Cheat: chose catch"):
        play([Cheat, Greedy], seed=1)
    with pytest.raises(TypeError, match="subclass of Bot"):
        play([Greedy(), Greedy])


def test_a_position_is_put_to_a_bot_that_is_seated_as_in_a_match():
    class Seated(Bot):
        def setup(self, answer):
            self.answer, self.get_metadata, self.heard = (
                answer,
                (self.seat, self.players, self.rules),
                [],
            )

        def on_event(self, event):
            self.heard.append(event)

        def choose(self, view):
            assert (self.get_metadata, tuple(self.heard)) == ((1, 3, view.rules), view.events)
            return self.answer

    table = position(["R1 G1", "R2 B7", "Y1"], "R5")
    table.apply("R1")
    assert decide((Seated, {"answer": "R2"}), table.view(1)).card == "R2"
    with pytest.raises(ValueError, match="Seated: B7 is not legal"):
        decide((Seated, {"answer": "B7"}), table.view(1))
    with pytest.raises(ValueError, match="seat 2 has no decision"):
        decide(Greedy, table.view(2))


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("class A(Bot): pass", "needs a choose"),
        ("class A(Greedy): pass\nclass B(Greedy): pass", r"several bots \(A, B\)"),
        ("raise SystemExit", "failed to import"),
    ],
)
def test_a_file_must_have_one_bot(tmp_path, source, message):
    file = tmp_path / "bot.py"
    file.write_text(f"from uno_sdk import Bot\nfrom sample_bots.greedy import Greedy\n{source}")
    with pytest.raises(BotError, match=message):
        load_bot(file)


def test_choose_many_answers_many_tables_at_once_in_chunks_that_fit_the_clock(arena):
    arena.write(
        "many.py",
        """
        import time
        from uno_sdk import Bot
        class Many(Bot):
            @classmethod
            def choose_many(cls, views):
                print(len(views))
                time.sleep(0.0002 * len(views))
                return [view.legal_actions[0] for view in views]
        """,
    )
    flags = ("--single-round", "--matches", 150, "--seed", 4, "--move-time", "200ms")
    result = arena.json("host", "many.py", "random", *flags, "--out", "run", "--no-duplicate")
    sizes = [int(size) for size in (arena.folder / "run/output/many.log").read_text().split()]
    assert (result["bots"][0]["faults"], 4 < max(sizes) <= 250) == (NO_FAULTS, True)
    bots = [load_bot(arena.folder / "many.py"), RandomBot]
    local = play(bots, 150, rules=Rules.preset(target=0), seed=4, duplicate=False)
    assert local.wins[0] == result["bots"][0]["wins"]


@given(games())
@settings(max_examples=25)
def test_the_sample_bots_play_legally_under_any_rules_and_table_size(game):
    rules, players, seed = game
    bots = [(Search, {"samples": 2}), Expert, Greedy, RandomBot] * 3
    short = rules.replace(max_turns=min(rules.max_turns, 60))
    assert sum(play(bots[:players], 1, rules=short, seed=seed).wins) == pytest.approx(1)


def test_random_counts_copies_and_a_wild_once():
    view = position(["R1 R1 R2 W G9", "B1"], "R5").view(0)
    picks = [str(RandomBot().choose(view).card) for _ in range(4000)]
    assert [round(picks.count(card) / 1000) for card in ("R1", "R2", "W")] == [2, 1, 1]


def test_expert_draws_rather_than_spend_a_wild_unless_the_next_seat_is_about_to_go_out():
    def choice(other):
        return Expert().choose(position(["W4 G1 G2 B3 B4 Y6", other], "R5").view(0))

    assert (choice("B1 B2 B5 B6 B7"), choice("B1").card) == ("draw", "W4")


def test_expert_sees_a_way_to_go_out_without_giving_up_the_turn():
    assert Expert().choose(position(["RD RS GS G2", "B1"], "R5").view(0)) == "RD"


def test_expert_beats_random():
    assert play([Expert, RandomBot], 300, rules=FREE, seed="test").win_rates[0] > 0.62


def test_search_is_repeatable_and_stays_inside_a_short_clock(arena):
    bots = [(Search, {"samples": 5}), RandomBot]
    assert play(bots, 2, rules=FREE, seed=1).matches == play(bots, 2, rules=FREE, seed=1).matches
    flags = ("--param", "search.samples=1000000", "--move-time", "100ms", "--rule", "max_turns=30")
    result = arena.json("host", "search", "random", "--single-round", "--matches", 1, *flags)
    assert result["bots"][0]["faults"] == NO_FAULTS
