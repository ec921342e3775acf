"""Dealing of unseen cards under limits, such as "seat 1 has no red card".

Redealing until a deal fits can take hundreds of tries. Instead, this builds one deal that fits,
moving cards between hands where necessary, which also detects when no deal can fit. Random swaps
within the limits then make all the fitting deals about equally likely.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import Final, final

from uno_engine.cards import DECK, PER_COLOR
from uno_engine.state import State

_KINDS: Final = ["R", "Y", "G", "B", "W"]
_SWEEPS: Final = 8
_NOBODY: Final = -1


def deal_within(
    state: State, sizes: tuple[int, ...], at_most: Mapping[int, Mapping[str, int]]
) -> None:
    """Fill the hands of the seats in `at_most` from the stock. Raises ValueError."""
    deal = _Deal(state, {seat: _room(state, seat, limits) for seat, limits in at_most.items()})
    for seat in sorted(at_most):
        for _ in range(sizes[seat] - state.hands[seat].size):
            if not deal.give_one_to(seat, [seat]):
                raise ValueError(
                    f"too few unseen cards fit the limits on seat {seat}'s {sizes[seat]}"
                )
    deal.mix()
    for place, card in enumerate(deal.cards):
        if deal.holders[place] == _NOBODY:
            state.stock.append(card)
        else:
            state.hands[deal.holders[place]].add(card)


def _room(state: State, seat: int, limits: Mapping[str, int]) -> list[int]:
    """Return, for each kind of card, how many more the seat may get."""
    if not 0 <= seat < len(state.hands):
        raise ValueError(f"seat must be from 0 to {state.players - 1}, not {seat}")
    room = [len(DECK)] * len(_KINDS)
    for kind, most in limits.items():
        if kind not in _KINDS:
            raise ValueError(f"a limit is for R, Y, G, B or W (any wild), not {kind!r}")
        room[_KINDS.index(kind)] = most
    for card in state.hands[seat].cards():
        room[card.index // PER_COLOR] -= 1
    if min(room) < 0:
        raise ValueError(
            f"seat {seat} is known to hold more {_KINDS[room.index(min(room))]} than that"
        )
    return room


@final
class _Deal:
    """An assignment of the stock's cards to seats, within each seat's limits."""

    def __init__(self, state: State, rooms: dict[int, list[int]]) -> None:
        self._rng = state.rng
        self._rooms = rooms
        self.cards: list[int] = [state.take_card() for _ in range(len(state.stock))]
        self.holders = [_NOBODY] * len(self.cards)

    def give_one_to(self, seat: int, asked: list[int]) -> bool:
        """Give the seat a card from the stock, or from another seat that can replace it."""
        for place, card in enumerate(self.cards):
            if self.holders[place] == _NOBODY and self._fits(seat, card):
                self._move(place, seat)
                return True
        for place, card in enumerate(self.cards):
            other = self.holders[place]
            if other != _NOBODY and other not in asked and self._fits(seat, card):
                asked.append(other)
                self._move(place, seat)
                if self.give_one_to(other, asked):
                    return True
                self._move(place, other)
        return False

    def mix(self) -> None:
        held = [place for place, holder in enumerate(self.holders) if holder != _NOBODY]
        for _ in range(_SWEEPS):
            for place in held:
                self._try_swap(place, self._rng.below(len(self.cards)))

    def _try_swap(self, one: int, other: int) -> None:
        first, second = self.holders[one], self.holders[other]
        if first == second:
            return
        self._move(one, _NOBODY)
        self._move(other, _NOBODY)
        if self._fits(first, self.cards[other]) and self._fits(second, self.cards[one]):
            self.cards[one], self.cards[other] = self.cards[other], self.cards[one]
        self._move(one, first)
        self._move(other, second)

    def _fits(self, seat: int, card: int) -> bool:
        return seat == _NOBODY or self._rooms[seat][card // PER_COLOR] > 0

    def _move(self, place: int, seat: int) -> None:
        kind = self.cards[place] // PER_COLOR
        if self.holders[place] != _NOBODY:
            self._rooms[self.holders[place]][kind] += 1
        if seat != _NOBODY:
            self._rooms[seat][kind] -= 1
        self.holders[place] = seat
