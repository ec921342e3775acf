"""Who `final --top` takes. Versions with too few matches on the ladder first play some more."""

from __future__ import annotations

import functools
import shutil
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from msgspec.structs import replace

from arena.bots.spec import BotSpec
from arena.contest.config import ContestLimits
from arena.contest.final.batches import Batch, BatchScheduler
from arena.contest.final.race import Lineup
from arena.contest.service import ContestService
from arena.errors import StoppedError
from arena.results.document import Line
from arena.runner import settings
from arena.runner.kinds import counted_in
from arena.runner.options import WorkerOptions
from arena.runner.scheduler import SessionContext, SessionOptions
from arena.runner.session import play, watcher_of
from arena.stats.ratings import Ratings, fit_ratings
from arena.store.index import read_index
from arena.store.manifest import Limits
from arena.store.roster import open_roster
from arena.store.run import MANIFEST, Run, create_run, open_run
from arena.store.tally import Outcome
from arena.transport.tokens import new_token

_BATCHES_TO_JUDGE = 4
_RIVALS = 6
"""A new version plays this many of the teams that are nearest to the last place in the final."""


@dataclass(frozen=True)
class Cut:
    """What `--top` asks, and how much play may go into it."""

    top: int
    limits: ContestLimits
    seconds: float
    """After this long, a version that has its provisional matches plays no more."""


class QualifyingScheduler(BatchScheduler):
    """Plays each new version until it is clearly in or out, or has had its matches or its time."""

    ways_to_shorten = "To take less time, interrupt, and lower provisional_matches in contest.toml."

    def __init__(
        self,
        context: SessionContext,
        session: SessionOptions,
        contest: Run,
        ladder: Counter[Outcome],
        cut: Cut,
    ) -> None:
        roster = context.cleanup.enter_context(open_roster(contest, writing=False))
        super().__init__(context, context.index.run.manifest.bots, roster)
        self._ladder, self._cut, self._deadline = ladder, cut, self.clock() + cut.seconds
        self._teams = [bot.name for bot in self.run.manifest.bots]
        self._new = _too_new(self._teams, ladder, cut)
        self._turns: Counter[str] = Counter()

    def _all_outcomes(self) -> Counter[Outcome]:
        return self._ladder + Counter(self.outcomes.values())

    def ranking(self) -> tuple[list[str], Ratings]:
        """Return the teams that can still play, best first, and their ratings."""
        out = self.disqualified.union(retired.name for retired in self.retired)
        counted = {
            k: n for k, n in self._all_outcomes().items() if self.disqualified.isdisjoint(k[0])
        }
        return _rank([team for team in self._teams if team not in out], counted)

    def next_batch(self) -> Batch:
        (order, ratings), top, limits = self.ranking(), self._cut.top, self._cut.limits
        if len(order) <= top:
            return {}
        has, new = _matches_by_team(self._all_outcomes()), [t for t in order if t in self._new]
        needy = [team for team in new if has[team] < limits.provisional_matches]
        if not needy and self.clock() < self._deadline:
            needy = [
                team
                for team in new
                if has[team] < limits.most_matches
                and ratings.too_close(team, order[top if team in order[:top] else top - 1])
            ]
        nearest = sorted(order, key=lambda team: abs(order.index(team) - top + 0.5))
        batch: defaultdict[Lineup, list[int]] = defaultdict(list)
        number = max(self.outcomes, default=0)
        for team in needy:
            rivals = [other for other in nearest if other != team][: max(_RIVALS, self.players)]
            for _ in range(max(1, limits.provisional_matches // _BATCHES_TO_JUDGE // self.players)):
                turn, number = self._turns[team] % len(rivals), number + 1
                self._turns[team] += 1
                table = (rivals[turn:] + rivals[:turn])[: self.players - 1]
                batch[tuple(sorted([team, *table]))].append(number)
        owed = sum(max(0, limits.provisional_matches - has[team]) for team in new)
        self.target = self.matches + max(owed, sum(map(len, batch.values())) * self.players)
        return batch

    def status(self) -> str:
        return "judging the newest versions"


def _matches_by_team(outcomes: Mapping[Outcome, int]) -> Counter[str]:
    matches: Counter[str] = Counter()
    for (names, _, size), sets in outcomes.items():
        matches.update(dict.fromkeys(names, size * sets))
    return matches


def _too_new(teams: list[str], ladder: Mapping[Outcome, int], cut: Cut) -> list[str]:
    has = _matches_by_team(ladder)
    return [team for team in teams if has[team] < cut.limits.provisional_matches]


def _rank(teams: list[str], outcomes: Mapping[Outcome, int]) -> tuple[list[str], Ratings]:
    ratings = fit_ratings(sorted({*teams, *_matches_by_team(outcomes)}), outcomes)
    return sorted(teams, key=ratings.rating, reverse=True), ratings


async def rank_field(
    service: ContestService,
    field: list[BotSpec],
    not_on_the_board: Collection[str],
    cut: Cut,
    limits: Limits,
    options: WorkerOptions,
) -> list[str]:
    """Return the teams that can play, best first, once every version can be judged.

    The ladder's results of the teams `not_on_the_board` are of other versions than these.
    """
    watcher, teams = watcher_of(options), [bot.name for bot in field]
    with read_index(service.run, watcher.warn) as index:
        outcomes = counted_in(service.run).tally(index).outcomes
    ladder = Counter({k: n for k, n in outcomes.items() if set(k[0]).isdisjoint(not_on_the_board)})
    if not (new := _too_new(teams, ladder, cut)):
        return _rank(teams, ladder)[0]
    watcher.on_note(Line(f"Too new to judge, and so playing first: {', '.join(new)}."))
    begin = functools.partial(QualifyingScheduler, contest=service.run, ladder=ladder, cut=cut)
    run = _open_qualifying(service.run, field, limits)
    result, scheduler = await play(run, begin, SessionOptions(limits), options)
    if result.interrupted:
        raise StoppedError("stopped while the newest versions played. The same command carries on.")
    return scheduler.ranking()[0]


def _open_qualifying(contest: Run, field: list[BotSpec], limits: Limits) -> Run:
    """Return the run of these versions. Its seed is its own, so the final's deals stay fresh."""
    folder = contest.folder / "qualifying"
    if (folder / MANIFEST).exists() and (run := open_run(folder)).manifest.bots == field:
        return run
    shutil.rmtree(folder, ignore_errors=True)
    game = replace(contest.manifest.game, seed=new_token())
    return create_run(folder, settings.new_manifest("qualifying", game, bots=field, limits=limits))
