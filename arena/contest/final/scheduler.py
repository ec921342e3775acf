"""Plays the sets that a final's race lacks, and shortens a stage that would overrun its time."""

from __future__ import annotations

import itertools
import math
from collections import Counter, defaultdict
from collections.abc import Mapping

from arena.contest.final.batches import Batch, BatchScheduler, seats_in
from arena.contest.final.plan import PlannedStage, sets_carried, stage_lineups, stage_share
from arena.contest.final.race import Lineup, Race, Stage
from arena.contest.final.stored import read_plan, sets_by_lineup, trace_final, write_plan
from arena.runner.scheduler import SessionContext, SessionOptions
from arena.store.roster import open_roster
from arena.worker.messages import Retired

_BATCH_GROWTH = 3
_OVERRUN = 0.25
"""The part of its time by which a stage may overrun to finish a batch, while the final has any."""
_FIRST_STAGE_TIME = 0.3
"""The least part of the time that the first stage gets, since it has the most line-ups to play."""


class RaceScheduler(BatchScheduler):
    """Plays a race. Each batch gives every line-up of the stage the same number of sets.

    Time decides one thing only: a stage's number of sets may be lowered, in the stored plan.
    """

    ways_to_shorten = (
        "To take less time, interrupt, and give a shorter --duration. "
        "`arena contest disqualify` takes a team out, even during play."
    )

    def __init__(self, context: SessionContext, session: SessionOptions, seconds: float) -> None:
        roster = context.cleanup.enter_context(open_roster(context.index.run, writing=True))
        enrolled = {member.bot.name for member in roster.members()}
        for bot in context.index.run.manifest.bots:
            if bot.name not in enrolled:
                roster.enrol(bot)
        super().__init__(context, [member.bot for member in roster.members()], roster)
        self._plan, self._deadline = read_plan(self.run), self.clock() + seconds
        self._stage: Stage | None = None
        self._stage_number = 0
        self._stage_deadline = self._latest_end = self._deadline
        self._numbers: dict[Lineup, list[int]] = {}
        self._cycles_begun = self._finished_before = 0
        self._fewest = 0
        """The sets that every line-up of the stage had when the batch began."""
        self._trace()
        self.on_poll()

    def _trace(self) -> Race:
        race = trace_final(self.run, self._plan, self.outcomes.items(), self.roster)
        self._numbers = sets_by_lineup(self.outcomes.items())
        self._finished_before = len(self.outcomes)
        before, self._stage = self._stage, None if race.is_over else race.stages[-1]
        if stage := self._stage:
            self._stage_number = len(race.stages)
            self._fewest = min(len(self._numbers[lineup]) for lineup in stage.lineups)
            if before is None or set(before.teams) != set(stage.teams):
                left = self._deadline - self.clock()
                least = _FIRST_STAGE_TIME if self._stage_number == 1 else 0.0
                share = left * max(least, stage_share(stage.planned, len(self._plan.stages)))
                self._stage_deadline = self.clock() + share
                self._latest_end = min(self._deadline, self._stage_deadline + _OVERRUN * share)
        return race

    def next_batch(self) -> Batch:
        race = self._trace()
        while self._stage and (sets := self._sets_that_fit(self._stage)) == self._fewest:
            stage = self._plan.stages[self._stage.planned]
            self._plan.stages[self._stage.planned] = PlannedStage(stage.teams, sets)
            write_plan(self.run, self._plan)
            race = self._trace()
        if self._stage is None:
            self.target = self.matches
            return {}
        self._cycles_begun += sets - self._fewest
        return self._number_sets(race, self._missing(self._stage, sets))

    def _missing(self, stage: Stage, sets: int) -> dict[Lineup, int]:
        return {lineup: max(0, sets - len(self._numbers[lineup])) for lineup in stage.lineups}

    def _sets_that_fit(self, stage: Stage) -> int:
        """Return how many sets each line-up is to have after the next batch: at least one."""

        def seconds(more: int) -> float:
            seats = seats_in(self._missing(stage, self._fewest + more))
            return self.estimator.seconds_for(seats, begun=False)

        left = self._stage_deadline - self.clock()
        more = min(stage.sets - self._fewest, max(1, _BATCH_GROWTH * self._cycles_begun))
        while more > 1 and seconds(more) > left / 2:
            more //= 2
        return self._fewest if self._fewest and seconds(more) > left else self._fewest + more

    def _number_sets(self, race: Race, missing: Mapping[Lineup, int]) -> Batch:
        """Number a stage's sets in cycles, after those that counted earlier.

        A set's number fixes its deals, and owes nothing to timing or to interruptions.
        """
        earlier = (
            self._numbers[at][stage.sets - 1] for stage in race.stages[:-1] for at in stage.lineups
        )
        batch = {}
        for first, (lineup, count) in enumerate(missing.items(), max(earlier, default=0) + 1):
            free = (n for n in itertools.count(first, len(missing)) if n not in self.outcomes)
            batch[lineup] = list(itertools.islice(free, count))
        return batch

    def on_retired(self, retired: Retired) -> None:
        self.roster.note_failure(retired.name, retired.reason)
        super().on_retired(retired)

    def on_poll(self) -> None:
        if self._fewest and self.clock() > self._latest_end:  # A bot has turned slow.
            self.cut_batch_short()
        self.target = self.matches + round(sum(self.seats_left().values()) / self.players)

    def seats_left(self) -> Mapping[str, float]:
        """Return each team's matches in the rest of the final, as far as its time allows.

        That depends on whether the slow teams go on. The forecast is as many times longer than
        the quickest likely ending as it is shorter than the slowest.
        """
        if (stage := self._stage) is None:
            return {}
        lately = itertools.islice(self.outcomes.values(), self._finished_before, None)
        played = Counter(outcome[0] for outcome in lately)

        def seats_to(sets: int) -> Counter[str]:
            return seats_in({at: n - played[at] for at, n in self._missing(stage, sets).items()})

        whole = seats_to(self._plan.stages[stage.planned].sets)
        part = self._part_that_fits(whole, self._stage_deadline - self.clock())
        first_cycle = seats_to(1)
        seats = defaultdict(float, {t: max(n * part, first_cycle[t]) for t, n in whole.items()})
        now = self.estimator.seconds_for(seats)
        left = self._deadline - self.clock() - now
        endings = [self._later_seats(stage, self._likely_order(stage, z), left) for z in (-2, 2)]
        quick, slow = (math.sqrt(now + self.estimator.seconds_for(e, begun=False)) for e in endings)
        weight = quick / (quick + slow) if slow else 0.5
        for ending, part in zip(endings, (1 - weight, weight), strict=True):
            for team, matches in ending.items():
                seats[team] += part * matches
        return seats

    def _likely_order(self, stage: Stage, luck: float) -> list[str]:
        """Return the order if the slowest teams do this many standard errors better than so far."""
        costs = {team: self.speeds.per_match([team]) for team in stage.teams}
        slowest = max(costs.values()) or 1.0
        error = 0.5 / math.sqrt(1 + self._fewest * self.players * (len(stage.teams) - 1))
        hoped = {t: stage.win_rates[t] + luck * error * costs[t] / slowest for t in stage.teams}
        return sorted(stage.teams, key=hoped.__getitem__, reverse=True)

    def _later_seats(self, stage: Stage, order: list[str], left: float) -> Mapping[str, float]:
        seats: defaultdict[str, float] = defaultdict(float)
        stages = self._plan.stages
        for place in range(stage.planned + 1, len(stages)):
            teams, sets = stages[place].teams, stages[place].sets
            sets = max(0, sets - sets_carried(stages[place - 1], self.players))
            each = sets * len(stage_lineups(teams, self.players)) * self.players**2 / teams
            whole = dict.fromkeys(order[:teams], each)
            part = self._part_that_fits(whole, left * stage_share(place, len(stages)))
            left -= part * self.estimator.seconds_for(whole, begun=False)
            for team in whole:
                seats[team] += part * each
        return seats

    def _part_that_fits(self, seats: Mapping[str, float], seconds: float) -> float:
        needed = self.estimator.seconds_for(seats, begun=False)
        return 1.0 if needed <= max(seconds, 0.0) else max(seconds, 0.0) / needed

    def status(self) -> str:
        if (stage := self._stage) is None:
            return ""
        stages = self._stage_number + len(self._plan.stages) - stage.planned - 1
        return f"stage {self._stage_number} of {stages}, {len(stage.teams)} teams"
