"""The two passes over a log: one learns how the bots play, and one estimates what choices cost."""

from __future__ import annotations

import functools
from collections.abc import Callable, Mapping

from arena.advice.choices import ALWAYS, Answer, situations
from arena.advice.proposer import Proposer, Ranking
from arena.advice.tips import Alternatives, TipSearch
from arena.analysis.replaying import Replay
from arena.analysis.review.habits import Costs
from arena.analysis.review.judge import Position, can_be_judged, playouts_of
from arena.analysis.review.playouts import Playouts
from arena.analysis.review.reactions import Reactions
from arena.store.schema import Record
from uno_engine import Action
from uno_engine.actions import CHALLENGE
from uno_engine.rollouts import ValueFunction, calls_uno, sampling_seed

_SAMPLES = 16
_MORE_FOR_A_CHALLENGE = 3
"""The factor of extra samples for a challenge, whose two answers draw different cards."""
_USUAL_ROUND, _FEWEST_SAMPLES = 80, 2
"""Rounds that are longer than usual get fewer play-outs per decision, which adds no bias."""


def study_match(
    record: Record, seed: str, reactions: Reactions, searches: Mapping[str, TipSearch]
) -> None:
    """Count a match's reactions, and add each bot's choices to its search for tips, if any."""
    replay = Replay(record, seed)
    proposers = _proposers(replay, searches)
    for step in replay.steps():
        reactions.note(record.bots, replay.match.state, step)
        if (seat := step.acted.seat) in proposers and step.is_own_choice:
            searches[record.bots[seat]].add(Alternatives(proposers[seat].rank(), step.acted.action))


def price_match(
    record: Record, seed: str, reactions: Reactions, costs: Mapping[str, Costs]
) -> None:
    """Add the costs of a match's choices to `costs`, for the bots that are in it."""
    replay, playouts = Replay(record, seed), reactions.playouts(record.bots)
    match, proposers = replay.match, _proposers(replay, costs)
    length = max(len(record.thinking_us) / len(record.rounds), _USUAL_ROUND)
    samples = max(round(_SAMPLES * (_USUAL_ROUND / length) ** 1.5), _FEWEST_SAMPLES)
    own_playouts = functools.cache(lambda: playouts_of(record, seed))
    for seat in proposers:
        costs[record.bots[seat]].matches[record.set] += 1
        costs[record.bots[seat]].rounds += len(record.rounds)
    for step in replay.steps():
        if (seat := step.acted.seat) in proposers and step.is_own_choice:
            chosen = step.acted.action, calls_uno(match.state, step.acted)
            more = _MORE_FOR_A_CHALLENGE if CHALLENGE in match.legal_actions else 1
            gain = _gain_over(chosen, replay, playouts, more * samples)
            _add(
                costs[record.bots[seat]], replay, proposers[seat].rank(), chosen, gain, own_playouts
            )


def _proposers(replay: Replay, wanted: Mapping[str, object]) -> dict[int, Proposer]:
    seats = (seat for seat, name in enumerate(replay.record.bots) if name in wanted)
    return {seat: Proposer(replay.match, seat) for seat in seats}


def _gain_over(
    chosen: Answer, replay: Replay, playouts: Playouts, samples: int
) -> Callable[[Action], float]:
    """Return a cached function that gives an action's gain over `chosen` at the open decision."""
    match = replay.match
    totals: dict[Answer, float] = {}

    def total(answer: Answer) -> float:
        if answer not in totals:
            value, seed = ValueFunction(match.rules, match.scores, match.seat), sampling_seed(match)
            seeds = range(seed, seed + samples)
            totals[answer] = sum(playouts.worths(match.state, answer, value, seeds))
        return totals[answer]

    return lambda action: (total((action, True)) - total(chosen)) / samples


def _add(
    costs: Costs,
    replay: Replay,
    ranking: Ranking,
    chosen: Answer,
    gain: Callable[[Action], float],
    own_playouts: Callable[[], Playouts],
) -> None:
    record, match = replay.record, replay.match
    for choice, better in ranking.proposals(chosen).items():
        when = situations(match.state)
        costs.note(record.set, choice, (ALWAYS, *when), cost := gain(better))
        rank = (cost, record.match, match.decisions)
        if can_be_judged(choice) and costs.would_keep(choice, rank):
            costs.keep(choice, (rank, Position.at(replay, chosen, better, own_playouts()), when))
    action, called_uno = chosen
    alternatives = Alternatives(ranking, action)
    for choice in alternatives.places if called_uno else ():
        for tip in costs.tips.get(choice, ()):
            if other := alternatives.following(choice, tip):
                costs.note(record.set, choice, (tip,), gain(other))
