"""The `review` command, which reads the log alone and runs no bot's code."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from typing import overload

from arena.advice.tips import TipSearch
from arena.analysis.replaying import MismatchError
from arena.analysis.review.habits import Costs
from arena.analysis.review.match import is_person, post_mortem
from arena.analysis.review.passes import price_match, study_match
from arena.analysis.review.reactions import BLUFF, Reactions
from arena.analysis.review.text import BotReview, MatchReview, Review
from arena.errors import InputError, StoppedError
from arena.runner.kinds import bots_of, counted_in
from arena.runner.options import StrPath
from arena.runner.settings import read_count
from arena.runner.watcher import Progress, Watcher
from arena.store.index import Index, read_index
from arena.store.run import Run, open_run
from arena.store.schema import Record, Summary, read_record, read_summary
from uno_engine.spelling import did_you_mean

DEFAULT_ROUNDS = 3000
_SHARE_FOR_TIPS, _FEWEST_FOR_TIPS = 0.15, 200
"""The share of a bot's sample that the search for tips reads, and its minimum in rounds."""
_SHARE_OF_FIRST_PASS = 0.2


@overload
def review(
    run: StrPath,
    match: None = None,
    *,
    bot: str | None = None,
    rounds: int | None = None,
    seed: str | int | None = None,
    watcher: Watcher | None = None,
) -> Review: ...
@overload
def review(
    run: StrPath, match: int, *, bot: str | None = None, watcher: Watcher | None = None
) -> MatchReview: ...
def review(
    run: StrPath,
    match: int | None = None,
    *,
    bot: str | None = None,
    rounds: int | None = None,
    seed: str | int | None = None,
    watcher: Watcher | None = None,
) -> Review | MatchReview:
    """Find the choices that cost each bot its wins, or review a single `match`.

    `bot` limits the review to one bot. A long log is sampled: about `rounds` rounds are reviewed
    for each bot, and `seed` picks them.
    """
    opened, watcher = open_run(Path(run)), watcher or Watcher()
    arguments = arguments_of(opened)
    with read_index(opened, watcher.warn) as index:
        if match is not None:
            return _of_match(opened, index.record(match, watcher.warn), bot, arguments, watcher)
        budget = read_rounds(rounds)
        names = None if bot is None else [counted_in(opened).logged_as(bot)]
        return review_bots(index, names, budget, watcher, str(seed or ""), arguments)


def read_rounds(rounds: int | None) -> int:
    return read_count("--rounds", rounds, 1, 10**12) or DEFAULT_ROUNDS


def arguments_of(run: Run) -> dict[str, str]:
    """Return the argument to pass to `arena debug` for each Python bot, by the bot's name."""
    return {name: bot.argument for name, bot in bots_of(run).items() if bot.file}


def _tell(watcher: Watcher, done: float, text: str) -> None:
    watcher.on_progress(Progress(0, None, done, text))
    if watcher.stopping:
        watcher.stopping = False
        raise StoppedError("the review was stopped.")


def _of_match(
    run: Run, record: Record, bot: str | None, arguments: dict[str, str], watcher: Watcher
) -> MatchReview:
    if bot is not None and bot not in record.bots:
        raise InputError(f"in match {record.match}, {did_you_mean('bot', bot, record.bots)}")
    found = []
    for seat in (seat for seat, name in enumerate(record.bots) if bot in (None, name)):

        def advance(done: float, name: str = record.bots[seat]) -> None:
            _tell(watcher, done, f"Reviewing {name}")

        found.append(post_mortem(run, record, seat, advance))
    return MatchReview(run.folder, record.match, len(record.bots), found, arguments)


def review_bots(
    index: Index,
    names: Collection[str] | None,
    budget: int,
    watcher: Watcher,
    seed: str = "",
    arguments: Mapping[str, str] = {},
) -> Review:
    """Review the bots with these logged names, or else all bots, on `budget` rounds each."""
    run, counted = index.run, counted_in(index.run)
    counted = counted.with_bot(*names) if names and len(names) == 1 else counted
    tally = counted.logged_tally(index)
    if not (totals := tally.bots):
        why = "match that counts" if tally.void_matches else "finished match yet"
        raise InputError(f"{run.folder} has no {why}.")
    if stranger := next((name for name in names or () if name not in totals), None):
        raise InputError(did_you_mean("bot", stranger, totals))
    # Matches that were fetched from a contest list only the reader's own bots.
    listed = [name for name in bots_of(run) if name in totals]
    names, order = names or listed, dict.fromkeys([*listed, *sorted(totals)])
    rounds = {n: totals[n].rounds for n in order if n in totals and n in (names or totals)}
    planned = {name: min(budget, played) for name, played in rounds.items()}
    for_tips = {n: min(r, max(r * _SHARE_FOR_TIPS, _FEWEST_FOR_TIPS)) for n, r in planned.items()}

    def sampled(match: Summary | Record, wanted: Mapping[str, float]) -> list[str]:
        lot = int.from_bytes(hashlib.sha256(f"{seed} {match.set}".encode()).digest()[:6]) / 2**48
        return [name for name in match.bots if name in wanted and lot * rounds[name] < wanted[name]]

    def read(line: bytes) -> Summary | Record:
        summary = read_summary(line)
        is_wanted = counted.counts(summary.bots) and sampled(summary, planned)
        return read_record(line) if is_wanted else summary

    def go_through(take: Callable[[Record], None], start: float, end: float, verb: str) -> None:
        reader, done = counted.read(run, read, watcher.warn if start else lambda problem: None), 0
        for record in (each for each in reader if isinstance(each, Record)):
            try:
                take(record)
            except MismatchError as error:
                raise MismatchError(f"{reader.place}: {error}. See `arena verify`.") from None
            done += len(record.rounds) * len(sampled(record, planned))
            share = min(1.0, done / sum(planned.values()))
            _tell(watcher, start + share * (end - start), f"{share:.0%} {verb}")

    def study(record: Record) -> None:
        own = {name: searches[name] for name in sampled(record, for_tips)}
        study_match(record, run.manifest.game.seed, reactions, own)

    def price(record: Record) -> None:
        own = {name: costs[name] for name in sampled(record, planned)}
        price_match(record, run.manifest.game.seed, reactions, own)

    reactions, searches = Reactions(), {name: TipSearch() for name in planned}
    go_through(study, 0.0, _SHARE_OF_FIRST_PASS, "read")
    costs = {name: Costs(search.best()) for name, search in searches.items()}
    go_through(price, _SHARE_OF_FIRST_PASS, 1.0, "reviewed")
    reviews = []
    for name, own in costs.items():
        habits, questions = own.findings()
        reviews.append(
            BotReview(
                name=name,
                matches=own.matches.total(),
                rounds=own.rounds,
                sampled=budget < rounds[name],
                edge=own.edge(),
                habits=habits,
                questions=questions,
                bluffs=reactions.to_player(BLUFF, name),
                faults=totals[name].faults,
                person=is_person(run, name),
                argument=arguments.get(name),
            )
        )
    is_fetched = run.manifest.kind == "excerpt"
    return Review(run.folder, not run.manifest.game.rules["target"], reviews, is_fetched)
