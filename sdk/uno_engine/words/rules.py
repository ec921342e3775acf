"""The rules in force, as sentences for someone who has never played."""

from __future__ import annotations

from uno_engine.rules import Rules
from uno_engine.words.actions import count_cards

MATCHING = (
    "One card lies face up. Play a card on it that has the same colour, or the same number or "
    "symbol, or play a wild."
)
DECK = (
    "There are 108 cards, in red, yellow, green and blue. Each colour has one 0, and two each of "
    "1 to 9, Skip, Reverse and Draw Two. There are four of each wild."
)


def goal(rules: Rules) -> str:
    """Return how a round and a match are won."""
    if not rules.target:
        match = "One round decides a match."
    elif rules.scoring == "winner":
        match = f"The first to {rules.target:,} points wins the match."
    else:
        match = f"When someone reaches {rules.target:,} points, the lowest score wins the match."
    return (
        f"Each player is dealt {count_cards(rules.hand_size)}, and the first to get rid of them "
        f"all wins the round. {match}"
    )


def turn(rules: Rules) -> list[str]:
    """Return the rules for drawing, jumping in and calling UNO."""
    drawn = "until you get a card that you can play" if rules.draw_until_playable else "one card"
    points = [
        rules.off_color_actions
        and "If nothing in your hand matches, you may play any Skip, Reverse or Draw Two.",
        f"If you cannot play, you draw {drawn}. "
        + (
            "You may also draw when you could play."
            if rules.voluntary_draw
            else "If you can play, you must."
        ),
        "If the card that you drew can be played, you "
        + ("must play it." if rules.force_play else "may play it at once, or keep it and pass.")
        + ("" if rules.draw_until_playable else " If it cannot, your turn is over."),
        rules.jump_in
        and "If you hold the very same coloured card as the one just played, you may jump in with "
        "it, out of turn. That cancels the first card's effect, and play goes on from you.",
        "Call UNO as you play your last card but one. If you forget and are caught, you draw "
        f"{count_cards(rules.uno_penalty)}."
        if rules.uno_penalty
        else "Nobody has to call UNO.",
    ]
    return [point for point in points if point]


def cards(rules: Rules, players: int) -> dict[str, tuple[str, str]]:
    """Return a name and an effect for each kind of card, keyed by an example of that kind."""
    again = ", so you go again" if players == 2 else ""
    if players > 2:
        reverse = "Play changes direction."
    elif rules.two_player_reverse_skips:
        reverse = f"With two players it acts as a Skip{again}."
    else:
        reverse = "Play changes direction, which with two players changes nothing."
    stack = " Or they stack the same kind of card on it, and the total passes to the next player."
    draws = "The next player draws {} cards and misses a turn." + (stack if rules.stacking else "")
    barred_by = {
        "color": "a card of the current colour",
        "any_match": "a card that matches by colour, number or symbol",
    }[rules.wild_draw_four_barred_by]
    barred = {
        "free": "You may play it whatever else you hold.",
        "enforced": f"You cannot play it while you hold {barred_by}.",
        "challenge": f"If you hold {barred_by}, playing it is a bluff.",
    }[rules.wild_draw_four]
    seven_o = {
        "G7": ("A 7", "swaps your hand with that of a player whom you choose."),
        "Y0": ("A 0", "passes every hand on to the next player."),
    }
    return {
        "B3": ("A number", f"does nothing more{', except for 7 and 0' if rules.seven_o else ''}."),
        **(seven_o if rules.seven_o else {}),
        "RS": ("Skip.", f"The next player misses a turn{again}."),
        "GR": ("Reverse.", reverse),
        "YD": ("Draw Two.", draws.format(2)),
        "W": ("Wild.", "Play it on anything, and name the colour that comes next."),
        "W4": ("Wild Draw Four.", f"Name the colour. {draws.format(4)} {barred}"),
    }


def challenges(rules: Rules) -> list[str]:
    """Return the rules for challenging a Wild Draw Four, or nothing if it cannot be challenged."""
    if rules.wild_draw_four != "challenge":
        return []
    misses = " and misses their next turn" if rules.guilty_loses_turn else ""
    more = f" and {rules.failed_challenge_penalty} more" if rules.failed_challenge_penalty else ""
    return [
        "Whoever is given a Wild Draw Four may accept it, or challenge it and see the player's "
        "hand.",
        f"If it was a bluff, the bluffer draws the cards instead{misses}, and the challenger "
        "plays.",
        f"If it was honest, the challenger draws them{more}, and misses the turn.",
    ]


def opening(rules: Rules) -> str:
    """Return how a round starts."""
    starter = "dealer" if rules.first_reverse == "dealer" else "player at the dealer's right"
    four = {"return": "put back, and another card turned up", "cover": "covered with another card"}
    return (
        "After the deal one card is turned up, and the player at the dealer's left begins. A Skip "
        "or a Draw Two acts on that player, and on a Wild they name the colour. On a Reverse the "
        f"{starter} begins. A Wild Draw Four is {four[rules.first_wild_draw_four]}."
    )


def ending(rules: Rules) -> list[str]:
    """Return what happens when the stock runs out, and how a round is ended and scored."""
    if not rules.target:
        scoring = "Only winning the round counts, not by how many points."
    elif rules.scoring == "winner":
        scoring = "The round's winner scores all the cards that the others still hold."
    else:
        scoring = "The cards that you still hold at the end count against you."
    turns = f"{rules.max_turns:,} turn{'' if rules.max_turns == 1 else 's'}"
    return [
        "When the pile to draw from runs out, the played cards are shuffled to make a new one.",
        "A number is worth its face, a Skip, Reverse or Draw Two 20 points, and a wild 50. "
        + scoring,
        f"If nobody can go on, or after {turns}, the hand worth least wins the round.",
    ]
