"""The scheduler that plays a final's race, and shortens a stage that would overrun."""

from __future__ import annotations

import bisect
import itertools
import math
from collections import Counter, defaultdict
from collections.abc import Mapping

from arena.contest.final.batches import Batch, BatchScheduler, seats_in
from arena.contest.final.plan import PlannedStage, new_matches, stage_share
from arena.contest.final.race import Race, Stage, drawn_order
from arena.contest.final.status import FinalProgress, save_progress
from arena.contest.final.stored import read_plan, sets_by_lineup, trace_final, write_plan
from arena.runner.scheduler import SessionContext, SessionOptions
from arena.runner.sharing import Lineup
from arena.store.roster import open_roster
from arena.store.schema import PlayedSet
from arena.text.units import rough_duration
from arena.worker.messages import Retired

_TIME_FOR_PLAY = 0.95
"""The fraction of the duration that the stages get. The rest is for publishing the result."""
_OVERRUN = 0.25
"""The fraction by which a stage may overrun to finish a batch, if the final has time left."""
_FIRST_STAGE_TIME = 0.3
"""The first stage's minimum fraction of the time, since it has the most line-ups to play."""
_ALWAYS_PLAYED = 3
"""How many of the last stages are never dropped. They make losing on purpose useless."""
_FORECAST_SECONDS = 2.0
_START_SECONDS = 0.2
"""The CPU time that is allowed for starting one sandboxed process."""


class RaceScheduler(BatchScheduler):
    """A scheduler whose batches each extend the current stage equally for every team.

    Elapsed time changes only the stored plan: a stage may be shortened, or dropped before it
    begins.
    """

    ways_to_shorten = (
        "To take less time, interrupt, and give a shorter --duration. "
        "`arena contest disqualify` takes a team out, even during play."
    )

    def __init__(self, context: SessionContext, session: SessionOptions, seconds: float) -> None:
        manifest = context.index.run.manifest
        self._deadline = context.clock() + seconds * _TIME_FOR_PLAY
        roster = context.cleanup.enter_context(open_roster(context.index.run, writing=True))
        enrolled = {member.bot.name for member in roster.members()}
        for bot in manifest.bots:
            if bot.name not in enrolled:
                roster.enrol(bot)
        bots = {member.bot.name: member.bot for member in roster.members()}
        super().__init__(context, [bots[n] for n in drawn_order(bots, manifest.game.seed)], roster)
        self._plan, self._room = read_plan(self.run), session.limits.processes
        self._stage: Stage | None = None
        self._stage_number = self._matches_before = 0
        self._forecast_due = 0.0
        self._seats_left: Mapping[str, float] = {}
        self._batch_due = self._stage_deadline = self._latest_end = self._deadline
        self._played: Counter[Lineup] = Counter()
        self._optional: dict[Lineup, int] = {}
        """Each line-up's sets after the current batch, if that batch may be abandoned."""
        self._trace()
        self.on_poll()
        if stage := self._stage:
            first = self._plan.stages[stage.planned]
            if (least := self._least_seconds([first, *self._stages_owed(stage)])) > seconds > 0:
                context.warn(
                    f"even the shortest final of these teams may take {rough_duration(least)}, "
                    "which is more than --duration. Every team must play a few matches."
                )

    def _trace(self) -> Race:
        race = trace_final(self.run, self._plan, self.outcomes.items(), self.roster)
        self._played = Counter(outcome[0] for outcome in self.outcomes.values())
        before, self._stage = self._stage, None if race.is_over else race.stages[-1]
        self._stage_number = len(race.stages)
        if (stage := self._stage) and (before is None or before.ring != stage.ring):
            self._matches_before = self.matches
            latest = self._deadline - self._least_seconds(self._plan.stages[stage.planned + 1 :])
            least = _FIRST_STAGE_TIME if self._stage_number == 1 else 0.0
            part = max(least, stage_share(stage.planned, len(self._plan.stages)))
            share = max(0.0, latest - self.clock()) * part
            self._stage_deadline = self.clock() + share
            self._latest_end = min(latest, self._stage_deadline + _OVERRUN * share)
        return race

    def _stages_owed(self, stage: Stage) -> list[PlannedStage]:
        """Return the stages after this one that are played however short the time is."""
        return self._plan.stages[stage.planned + 1 :][-_ALWAYS_PLAYED:]

    def _least_seconds(self, stages: list[PlannedStage]) -> float:
        """Return the time that these stages need at their shortest."""
        teams, seconds = self._stage.ring if self._stage else [], 0.0
        for planned in stages:
            shortest = PlannedStage(planned.teams, 1, reach=1)
            each = shortest.count_lineups(self.players) * self.players**2 / len(teams)
            seconds += self.estimator.seconds_for(dict.fromkeys(teams, each), begun=False)
            seconds += self._seconds_to_start(planned.teams, all_stopped=False)
        return seconds

    def _seconds_to_start(self, teams: int, all_stopped: bool) -> float:
        """Return a batch's time for starting processes, which stay running if there is room."""
        processes = teams * (self.players if self.run.manifest.game.duplicate else 1)
        if all_stopped or processes > self._room:
            return processes * _START_SECONDS / self.estimator.thinkers
        return 0.0

    def next_batch(self) -> Batch:
        race = self._trace()
        while stage := self._stage:
            if len(rest := self._plan.stages[stage.planned :]) <= self._plan.unbegun:
                self._plan.unbegun = len(rest) - 1
                is_late = self.clock() + self._least_seconds(rest) > self._deadline
                if is_late and len(rest) > _ALWAYS_PLAYED:
                    del self._plan.stages[stage.planned]
                write_plan(self.run, self._plan)
                race = self._trace()
                continue
            planned = rest[0]
            look = PlannedStage(planned.teams, stage.sets, planned.reach)
            lengths = look.lengths(len(stage.ring), self.players)
            if has := min(self._played[lineup] for lineup in stage.lineups):
                lengths = lengths[has - stage.sets - 1 :]
            length = self._length_that_fits(stage, lengths)
            if missing := self._missing(wanted := self._sets_in(stage, length)):
                self._optional = {} if length == lengths[0] else wanted
                self._batch_due = (self.clock() + self._stage_deadline) / 2
                return self._number_sets(race, missing)
            self._plan.stages[stage.planned] = length
            write_plan(self.run, self._plan)
            race = self._trace()
        self.target, self._optional = self.matches, {}
        return {}

    def _sets_in(self, stage: Stage, length: PlannedStage) -> dict[Lineup, int]:
        return dict.fromkeys(length.lineups(stage.ring, self.players), length.sets)

    def _missing(self, wanted: Mapping[Lineup, int]) -> dict[Lineup, int]:
        played = self._played
        return {at: sets - played[at] for at, sets in wanted.items() if sets > played[at]}

    def _length_that_fits(self, stage: Stage, lengths: list[PlannedStage]) -> PlannedStage:
        """Return the length that the stage is to have after the next batch.

        A batch aims at half of the stage's time that is left, in case its bots are slower than
        was thought. When not even one more step fits, the stage keeps the length that it has.
        """

        is_first = not self.speeds.decisions

        def seconds(length: PlannedStage) -> float:
            if not (seats := seats_in(self._missing(self._sets_in(stage, length)))):
                return 0.0
            starts = self._seconds_to_start(len(seats), is_first)
            return starts + 2 * self.estimator.seconds_for(seats, begun=False)

        left = max(0.0, self._stage_deadline - self.clock())
        fitting = bisect.bisect(lengths, left, key=seconds)
        if fitting and not seconds(lengths[fitting - 1]):
            starts = self._seconds_to_start(len(stage.ring), is_first)
            fitting += fitting < len(lengths) and seconds(lengths[fitting]) + starts <= 2 * left
        return lengths[max(0, fitting - 1)]

    def _number_sets(self, race: Race, missing: Mapping[Lineup, int]) -> Batch:
        """Assign numbers to a stage's sets in cycles, after those that counted in earlier stages.

        A set's number fixes its deals, so it must not depend on timing or on interruptions.
        """
        *earlier, stage = race.stages
        numbers = sets_by_lineup(self.outcomes.items())
        last = max((numbers[at][s.sets - 1] for s in earlier for at in s.lineups), default=0)
        cycle, batch = dict.fromkeys([*stage.lineups, *missing]), {}
        for first, lineup in enumerate(cycle, last + 1):
            free = (n for n in itertools.count(first, len(cycle)) if n not in self.outcomes)
            batch[lineup] = list(itertools.islice(free, missing.get(lineup, 0)))
        return batch

    def accept(self, played: PlayedSet) -> list[PlayedSet]:
        self._played[tuple(sorted(played.matches[0].bots))] += 1
        return super().accept(played)

    def on_retired(self, retired: Retired) -> None:
        self.roster.note_failure(retired.name, retired.reason)
        super().on_retired(retired)

    def on_poll(self) -> None:
        if seats := seats_in(self._missing(self._optional)):
            left = self._latest_end - self.clock()
            # Early in a batch the estimate is too high, as it mistakes startup time for play.
            if self.clock() > self._batch_due and self.estimator.seconds_for(seats) > left:
                self.cut_batch_short()
            # Only the end of a session drops open sets. The command then starts the bots again.
            self.done = -left > self._seconds_to_start(len(seats), all_stopped=True)
        if self.clock() >= self._forecast_due:
            self._forecast_due = self.clock() + _FORECAST_SECONDS
            self._seats_left = self._forecast()
            self.target = self.matches + round(sum(self._seats_left.values()) / self.players)
            if self._stage:
                save_progress(self.run, self._progress(self._stage))

    def seats_left(self) -> Mapping[str, float]:
        return self._seats_left

    def _progress(self, stage: Stage) -> FinalProgress:
        played = (self.matches - self._matches_before) * self.players
        done = played / max(1, played + sum(self._seats_in_stage(stage).values()))
        left = min(self.estimator.seconds_for(self._seats_left), self._deadline - self.clock())
        least = self._least_seconds(self._stages_owed(stage))
        return FinalProgress(self._stage_number, round(done, 2), max(left, least))

    def _seats_in_stage(self, stage: Stage) -> defaultdict[str, float]:
        """Return each team's matches in the rest of this stage, as far as its time allows."""
        planned = self._plan.stages[stage.planned]
        whole = seats_in(self._missing(dict.fromkeys(stage.lineups, planned.sets)))
        part = self._part_that_fits(whole, self._stage_deadline - self.clock())
        least = seats_in(self._missing(self._sets_in(stage, PlannedStage(planned.teams, 1, 1))))
        return defaultdict(float, {t: max(n * part, least[t]) for t, n in whole.items()})

    def _forecast(self) -> Mapping[str, float]:
        """Return each team's matches in the rest of the final, as far as its time allows.

        That depends on whether the slow teams go on, so the forecast takes the geometric mean of
        the fastest and the slowest likely durations.
        """
        if (stage := self._stage) is None:
            return {}
        seats = self._seats_in_stage(stage)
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
        error = 0.5 / math.sqrt(1 + stage.outcomes.total() * self.players**2 / len(stage.teams))
        hoped = {t: stage.win_rates[t] + luck * error * costs[t] / slowest for t in stage.teams}
        return sorted(stage.teams, key=hoped.__getitem__, reverse=True)

    def _later_seats(self, stage: Stage, order: list[str], left: float) -> Mapping[str, float]:
        seats: defaultdict[str, float] = defaultdict(float)
        stages = self._plan.stages
        for place in range(stage.planned + 1, len(stages)):
            teams = stages[place].teams
            each = new_matches(stages[place], stages[place - 1], self.players)
            each = math.ceil(each * self.players / teams)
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
