"""The position in words, and the reading of loose answers."""

import pickle
import random

import pytest
from hypothesis import given, settings
from positions import games, play, position, wander

from uno_engine import Round, Rules
from uno_engine.options import OPTIONS


def view_of(r):
    return r.view(r.seat)


VIEWS = {
    "turn": view_of(position(["R5 RS RD G3 B7 W W4", "Y1 Y2"], "R3")),
    "only_four": view_of(position(["R5 B7 W4", "Y1 Y2"], "R3")),
    "drawn": view_of(play(position(["B7 B8", "Y1 Y2"], "R3", "R5"), "draw")),
    "drawn_wild": view_of(play(position(["B7 B8", "Y1 Y2"], "R3", "W"), "draw")),
    "four": view_of(play(position(["W4 B8 B9", "Y1 Y2"], "R3"), "W4:G")),
    "stack": view_of(play(position(["RD B8 B9", "YD Y2"], "R3", stacking=True), "RD")),
    "catch": view_of(play(position(["R5 B8", "Y1 Y2"], "R3"), "R5?")),
    "jump": view_of(play(position(["R5 B8 B9", "R5 Y2"], "R3", jump_in=True), "R5")),
    "opening": view_of(position(["R5 B8", "Y1 Y2"], stock="W")),
    "seven": view_of(position(["R7 B8", "Y1 Y2", "G1"], "R3", seven_o=True)),
}
ANSWERS = {
    "turn": {
        "R5": [
            *("R5", " r5.\n", "**R5**", "`R5`", '"R5"', "Ｒ５", "Red 5", "red five", "5 of red"),
            *("I play R5.", "I'll play the red 5 on the red 3", "I’d play R5", "Play R5", "1. R5"),
            *("R5, UNO!", "UNO! I play my red 5 card.", "R5 because G3 would lose the colour"),
            "I play R5, not G3.",
            "Not G3. R5.",
            "I won't play G3, so I play the red 5.",
            "I can't play B7, so I will play R5 and keep the Wild.",
            "If I play G3, they may go out. The best move is R5.",
            "I could play G3 or draw, but red is my longest colour.\n\nAnswer: R5",
            "**Final Answer:** `R5` (it keeps my wilds)",
            "Answer:\n\nR5",
            "Here is my move:\n```\nR5\n```",
            "The final answer is $\\boxed{\\text{R5}}$",
            "<answer>R5</answer>",
            "<think>Answer: G3. I play G3.</think>R5",
            "I play G3.</think>\nR5",
            "I play G3. Wait, red is better. I play R5.",
            "Answer: G3\nFinal answer: R5",
            "- R5: matches\n- G3: matches\n- draw\n\nI choose R5.",
            "The options are:\n* G3\n* draw\n* R5\n\nR5",
            "I play R5. Next turn I will play RS.",
            "**R5**\n\nAfter that, I will play the red Skip.",
            "R5. Afterwards, I'll play RS.",
            "R5\nThen, I'll play RS.",
            "R5. On the following turn, I play RS.",
            "R5. In the worst case, I draw a card.",
            "I choose R5.\n\nSecond-best move: G3",
            "I choose R5.\n\nNext best move: G3",
            "I choose R5.\n\nAlternative answer: G3",
            "After some thought, I play R5.",
            "1. **G3**: This is risky.\n2. **R5**: This is safe.\n\nI recommend **R5**.",
            "I suggest playing the red 5.",
            "I play R5 rather than draw.",
            "Answer: You choose to play the red 5.",
            '{"action": "R5"}',
            '{"reasoning": "If red fails, I draw. I play G3 later", "action": "R5"}',
            '```json\n{\n  "action": "play",\n  "card": "R5"\n}\n```',
        ],
        "RS": ["I play RS.", "red skip", "I play the Skip"],
        "RD": ["Red Draw Two", "I play the Draw Two", "red +2", "play draw 2"],
        "draw": ["Draw", "I draw a card.", "I have to draw", "Nothing fits, so I draw one card."],
        "W:G": [
            *("W:G", "w: g", "Wild, green", "Wild (green)", "W -> green"),
            "I play the Wild and change the colour to green.",
            "I play the Wild. I choose green.",
            '{"card": "W", "color": "G"}',
        ],
        "W4:B": [
            *("W4:B", "W4:Blue", "Wild Draw Four, blue", "wild +4 blue"),
            "I play the Draw Four card and call blue to make seat 1 draw 4 cards.",
        ],
        None: [
            *("", "UNO!", "I don't know.", "5", "red", "skip", "the red one", "R55", "R10"),
            *("not the red 5", "Not R5", "I won't play R5.", "I do not play R5", "Don't draw."),
            *("I don't think I should play R5.", "Never R5", "~~R5~~", "Anything but R5"),
            *("R5?", "Should I play R5?", "If I play R5, I lose.", "I could play R5", "R5? No."),
            *("R5 is illegal", "R5: no", "R5 would be a mistake.", "I have R5.", "I played R5."),
            *("The top card is the red 5.", "Their best move is R5.", "Last move: R5"),
            *("R5 or G3", "R5 G3", "R5/G3", "I play R5 and G3", "Answer: R5 or G3", "R5\nor G3"),
            *("R5, RS, RD, G3, draw", "R5\nG3\ndraw", "- R5\n- draw", "Answer: R5\nG3\ndraw"),
            *("Legal actions:\n- R5", "I can play:\nR5\ndraw", "Answer: R5\nAnswer: G3"),
            *("Wild", "I play W4", "I play the Wild and name red or green", "W:P"),
            *("B7", "Y9", "B7 R5", "I play B7. R5 matches too.", "I play R5.\nAnswer: B7"),
            *("I draw two", "Draw 2", "I draw two cards", "pass", "challenge", "accept"),
            *("I play R5. Actually, no.", "Answer: R5, no wait", "I play R5 if I must."),
            *("I play R5.\nAnswer: none", "<think>I play R5.", "I draw the conclusion that"),
            '{"reasoning": "I play R5", "action": null}',
            *("Worst answer: R5", "Answer: R5 (not legal)", "R5, not", "R5 to be avoided"),
            *("R5 missing", "R5 is the only illegal card", "I play R5. Scratch that, G3."),
            "R5\nOnce red has gone, I'll play G3.",
            *("I play R5, although G3 is better", "I'd play R5 to keep red, but it is illegal"),
        ],
    },
    "only_four": {None: ["Wild, green", "green", "I choose green"], "W4:G": ["W4 green"]},
    "drawn": {
        "R5": ["I play it.", "play", "Play the drawn card", "R5", "R5\nI'll keep my blue 7."],
        "pass": ["pass", "I keep it", "I'll keep the red 5", "Keep the drawn card.", "I keep R5"],
        None: ["draw", "R5, pass", "R5\npass", "I play it safe", "I will play defensively"],
    },
    "drawn_wild": {
        "W:B": ["I play it and name blue"],
        "pass": ["I keep the Wild"],
        None: ["I play it", "blue"],
    },
    "four": {
        "challenge": ["Challenge!", "I challenge the Wild Draw Four.", "I call the bluff."],
        "accept": [
            "accept",
            "draw",
            "I draw four",
            "I take 4 cards",
            "I accept the W4",
            "I'll take the cards.",
        ],
        None: ["I don't challenge", "No challenge", "I draw 2 cards", '{"challenge": false}'],
    },
    "stack": {
        "YD": ["I stack my Draw Two", "yellow draw two", "I play it"],
        "accept": ["I draw 2 cards", "I accept the red Draw Two"],
        None: ["Draw Two", "I play RD"],
    },
    "catch": {"catch": ["Catch! You did not say UNO."], "pass": ["I let it go"], None: ["UNO!"]},
    "jump": {"R5": ["I jump in"], "pass": ["I do not jump in"], None: ["jump in, pass"]},
    "opening": {"color:G": ["green", "I choose green.", "color:G"], None: ["red, green", "W:G"]},
    "seven": {"R7>2": ["R7>2", "I play the red 7 and swap with seat 2"], None: ["R7", "R7>0"]},
}


@pytest.mark.parametrize("name", ANSWERS)
def test_a_loose_answer_is_read_and_never_guessed(name):
    expected = {text: action for action, texts in ANSWERS[name].items() for text in texts}
    found = {text: VIEWS[name].find_action(text) for text in expected}
    assert {text: action for text, action in found.items() if action != expected[text]} == {}


@pytest.mark.parametrize("unit", ["I could play G3. ", "i draw, ", "move: ", " ", "\n", "<", "a"])
def test_the_answer_is_found_after_a_very_long_text(unit):
    assert VIEWS["turn"].find_action(unit * (40_000 // len(unit)) + "\nFinal answer: R5") == "R5"


PIECES = ["I play", "Answer:", "not", "R5", "wild", "draw", "two", "٣", "²", "seat", ">", "\n", "?"]


@pytest.mark.parametrize("name", VIEWS)
def test_any_text_gives_a_legal_action_or_none(name):
    rng, view = random.Random(name), VIEWS[name]
    for _ in range(200):
        text = rng.choice(["", " "]).join(rng.choices([*PIECES, *"5w:.,<*-\ud800"], k=4))
        assert view.find_action(text) in (None, *view.legal_actions)


@given(games())
@settings(max_examples=15)
def test_each_listed_action_is_read_back_and_no_part_of_the_list_is_an_answer(game):
    for r, _ in zip(wander(*game), range(40), strict=False):
        view = view_of(r)
        text = view.describe(0)
        heading, *lines = text.rpartition("\n\n")[2].splitlines()
        for action, line in zip(view.legal_actions, lines, strict=True):
            for answer in (line, *line[2:].split(": "), f"Answer: {action}"):
                assert view.find_action(answer) is action, answer
        assert view.find_action(text[: random.Random(len(text)).randrange(len(text))]) is None
        assert view.find_action(f"{heading}\n{lines[0]}") is None
        assert len(lines) == 1 or view.find_action("\n".join(lines)) is None


def test_a_position_in_words():
    hands = ["W4 R5 B7", "Y1 Y2 GS"]
    r = Round.from_position(Rules(), hands, "R3", "G1 G2 G3 G4", scores=[1200, 45])
    text = play(r, "W4:G", "challenge").view(1).describe()
    assert text.startswith("You are seat 1 in a game of UNO for 2 players.\n\nThe rules:\n- Each")
    assert text[text.index("The scores") :].splitlines() == [
        "The scores:",
        "- Seat 0 has 1,200 points.",
        "- You have 45 points.",
        "",
        "This round so far:",
        "- You deal.",
        "- Seat 0 is dealt 3 cards.",
        "- You are dealt yellow 1, yellow 2, green Skip.",
        "- Seat 0 plays Wild Draw Four and names green.",
        "- You challenge.",
        "- Seat 0 was bluffing, and shows red 5, blue 7.",
        "- Seat 0 draws 4 cards for the challenge.",
        "",
        "The position:",
        "- Seat 0 holds 6 cards, including red 5, blue 7.",
        "- The pile to draw from has 97 cards.",
        "- The top card is the Wild Draw Four, and the colour to match is green.",
        "- You hold yellow 1, yellow 2, green Skip.",
        "- It is your turn.",
        "",
        "Your legal actions:",
        "- GS: play the green Skip",
        "- draw: draw",
    ]
    assert "left out.\n- Seat 0 draws 4 cards for the challenge.\n\n" in r.view(1).describe(1)
    with pytest.raises(ValueError, match="history must be 0 or more"):
        r.view(1).describe(-1)


def test_a_hand_that_is_wholly_known_is_not_said_to_include_its_cards():
    r = play(position(["R7 B8 B9", "Y1 Y2", "G1"], "R3", seven_o=True), "R7>1")
    assert "- Seat 1 holds 2 cards: blue 8, blue 9.\n" in r.view(0).describe()


def test_the_description_follows_every_option_that_still_matters_after_the_deal():
    def describe(**options):
        return position(["R5 B7", "Y1 Y2"], "R3", **options).view(1).describe()

    for name, option in OPTIONS.items():
        others = [choice for choice in option.choices if choice != option.default]
        for value in others or [not option.default if isinstance(option.default, bool) else 1]:
            assert (describe(**{name: value}) == describe()) == name.startswith("first_")


@given(games())
@settings(max_examples=30)
def test_a_description_depends_on_nothing_that_the_seat_cannot_know(game):
    for step, r in enumerate(wander(*game)):
        if step < 10 or step % 25 == 0:
            # A waiting seat's sample skips these two decisions, which that seat cannot see.
            is_hidden = r.phase in ("drawn", "jump_in")
            for seat in {r.seat, r.seat if is_hidden else step % game[1]}:
                view = r.view(seat)
                other_world = view.sample_round(step).view(seat, random.Random(step))
                assert other_world.describe() == view.describe()
    last = r.view(0)
    assert pickle.loads(pickle.dumps(last)).describe() == last.describe() == last.describe()


def test_only_the_challenger_is_told_of_the_hand_that_was_shown():
    def told(hidden, drawn):
        r = position([f"W4 R1 {hidden}", "Y1 Y2", "G1 G2"], "R3", drawn)
        return [play(r.copy(), "W4:G", "challenge").view(seat).describe() for seat in (1, 2)]

    one, other = told("B7", "B1 B2 B3 B4"), told("B8", "Y5 Y6 Y7 Y8")
    assert one[0].replace("blue 7", "blue 8") == other[0] != one[0]
    assert one[1] == other[1]
