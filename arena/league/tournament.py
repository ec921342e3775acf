"""The scheduler of `arena tournament`: a round robin whose sets are all fixed in advance."""

from __future__ import annotations

import math
import secrets
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Mapping

from arena.errors import InputError
from arena.league.meetings import Meeting, MeetingQueue, order_for_few_starts
from arena.league.round_robin import pairings
from arena.runner.hints import SHORTER_PLAY
from arena.runner.scheduler import RunScheduler, SessionContext, SessionOptions
from arena.runner.set_numbers import LoggedSets, set_size
from arena.runner.sharing import Lineup
from arena.runner.speeds import save_speeds
from arena.store.code_fingerprint import CodeFingerprint, describe_change
from arena.store.roster import CYCLES, Member, open_roster
from arena.store.schema import PlayedSet
from arena.store.tally import Tally
from arena.worker.messages import AllowRemote, Block, Order, Retired, Withdraw

MATCHES_PER_BOT = 1000
"""The default minimum of matches for each bot, which rates it to within about 20 Elo."""
_CYCLES_PER_PASS = 32
_MOST_DEFERRED_CYCLES = 64
"""How many cycles the others may get ahead of a bot that is slow or has not connected."""
_ROSTER_SECONDS = 0.5
_UNLIMITED_SETS = 10**9


def default_matches(bots: int, players: int, each: int = MATCHES_PER_BOT) -> int:
    """Return the matches in the fewest whole cycles that give every bot at least `each`."""
    cycle = len(pairings(bots, players)) * players
    return cycle * math.ceil(each * bots / (cycle * players))


class TournamentScheduler(RunScheduler):
    """A round robin, in which set n has line-up n of a repeating cycle. Latecomers' sets follow.

    The cycles are planned in passes. With a duration, a pass begins only if it is likely to fit,
    and is then played to its end, so that all line-ups get the same number of sets.
    """

    reports_retirements = True
    ways_to_shorten = f"{SHORTER_PLAY} `arena ladder retire` takes a bot out, even during play."

    def __init__(self, context: SessionContext, session: SessionOptions) -> None:
        super().__init__(context)
        self._roster = context.cleanup.enter_context(open_roster(self.run, writing=True))
        self._players = self.run.manifest.game.players
        index, manifest, roster = context.index, self.run.manifest, self._roster
        self.target = self._planned = session.matches or manifest.matches
        self.matches = (tally := index.tally()).matches
        self._enrol()
        members = {member.bot.name: member for member in roster.members()}
        self._bots = [members[bot.name].bot for bot in manifest.bots]
        self._out = {name for name, member in members.items() if not member.active}
        self._active = members.keys() - self._out
        remote = [m.bot for m in members.values() if m.bot.remote and m.active]
        self._orders += [AllowRemote(bot) for bot in remote]
        self._awaited = {bot.name for bot in remote}
        """The remote bots that have not connected yet. The others play meanwhile."""
        self._salt = secrets.token_hex(4) if session.resumed else ""
        self._cycle = pairings(len(self._bots), self._players)
        self._sets = _UNLIMITED_SETS if self.target is None else -(-self.target // self._players)
        roster.reserve_sets(0, above=self._sets)  # Later ladder play numbers its sets after ours.
        lanes = self._players if manifest.game.duplicate else 1
        all_fit = len(self._bots) * lanes <= manifest.limits.processes
        cycles = -(-self._sets // len(self._cycle))
        self._pass = _CYCLES_PER_PASS if all_fit or session.duration else cycles
        self._clock, self._duration = context.clock, session.duration
        self._started = self._roster_due = self._clock()
        self._queue = MeetingQueue(self.speeds, self.estimator, self._players)
        self._left = self._unplayed(index.set_numbers(self._sets)) if self._planned else Counter()
        """Each line-up's unfinished matches in the whole plan."""
        self._owed: Counter[Lineup] = Counter()
        """Each line-up's unfinished matches in the passes that have begun."""
        self._late = deque(self._late_meetings([*members.values()], tally))
        self._passes = self._plan_passes(LoggedSets(index.set_numbers(self._sets)))
        self._upcoming: deque[Meeting] = deque()
        self._is_all_planned = False
        self._drop(self._out)
        context.cleanup.callback(lambda: save_speeds(self.run, self.speeds.latest))

    def _enrol(self) -> None:
        enrolled = {member.bot.name for member in self._roster.members()}
        for bot in (bot for bot in self.run.manifest.bots if bot.name not in enrolled):
            if not self._roster.has_copy(bot) and (
                changed := CodeFingerprint(self.run).changed_files(bot)
            ):
                raise InputError(f"{describe_change(bot, changed)}, since it was entered.")
            self._roster.enrol(bot)

    def _unplayed(self, logged: Iterable[int]) -> Counter[Lineup]:
        """Return each line-up's matches in the first plan, less those of the `logged` sets."""
        length, left = len(self._cycle), Counter[Lineup]()
        played = Counter((number - 1) % length for number in logged)
        for place, seats in enumerate(self._cycle):
            sets = len(range(place, self._sets, length)) - played[place]
            left[tuple(self._bots[bot].name for bot in seats)] += sets * self._players
        return left

    def _late_meetings(self, members: list[Member], tally: Tally) -> list[Meeting]:
        """Return the meetings that the first plan lacks: for latecomers, or for a raised total."""
        places = {bot.name: place for place, bot in enumerate(self._bots)}
        field = sorted(
            (m for m in members if m.active), key=lambda m: places.get(m.entrant, math.inf)
        )
        asked = self._roster.get_metadata(CYCLES).get("", 0)
        has_latecomers = any(member.bot.name not in places for member in field)
        if len(field) < self._players or not (asked or has_latecomers):
            return []
        has: Counter[tuple[str, ...]] = Counter()
        for (names, _, _), sets in tally.outcomes.items():
            has[names] += sets
        first = sum(sets for names, sets in has.items() if places.keys() >= set(names))
        cycles = max(
            asked, -(-(self._sets if self._planned else max(first, 1)) // len(self._cycle))
        )
        for names, matches in self._left.items() if asked else ():
            has[tuple(sorted(names))] += matches // self._players
        meetings = []
        for seats in sorted(pairings(len(field), self._players), key=lambda each: each[::-1]):
            bots = tuple(field[place].bot for place in seats)
            missing = cycles - has[tuple(sorted(bot.name for bot in bots))]
            if missing > 0 and (asked or any(bot.name not in places for bot in bots)):
                meetings.append(Meeting(bots, iter(self._roster.reserve_sets(missing, self._sets))))
                self._left[meetings[-1].names] += missing * self._players
                self.target = (
                    self.target and max(self.target, self.matches) + missing * self._players
                )
        return meetings

    def _plan_passes(self, logged: LoggedSets) -> Iterator[list[Meeting]]:
        """Yield each pass's meetings, in an order that seldom starts a process."""
        length = len(self._cycle)
        order = order_for_few_starts(self._cycle, self.run.manifest)
        first = start = (next(logged.missing()) - 1) // length * length
        while start < self._sets and (cycles := self._next_pass((start - first) // length)):
            end, meetings = min(start + cycles * length, self._sets), []
            for place in order:
                bots = tuple(self._bots[bot] for bot in self._cycle[place])
                if self._out.isdisjoint(bot.name for bot in bots):
                    numbers = range(start + place + 1, end + 1, length)
                    meeting = Meeting(bots, (n for n in numbers if n not in logged))
                    meetings.append(meeting)
                    if self._duration:
                        unplayed = sum(number not in logged for number in numbers)
                        self._owed[meeting.names] += unplayed * self._players
            yield meetings
            start = end

    def _next_pass(self, begun: int) -> int:
        """Return how many cycles the next pass has, after the `begun` cycles of this session."""
        if not self._duration:
            return self._pass
        if not begun:
            return 1
        playing = [bot.name for bot in self._bots if bot.name not in self._out]
        seats = len(self._cycle) * self._players**2 / len(self._bots)
        each = self.estimator.seconds_for(dict.fromkeys(playing, seats), begun=False)
        left = self._started + self._duration - self._clock()
        fitting = (left - self.estimator.seconds_for(self.seats_owed())) / max(each, 1e-6)
        return 0 if fitting < 0.5 else max(1, min(int(fitting / 2), 3 * begun, self._pass))

    def next_block(self, matches: int, remote: bool) -> Block | None:
        def can_play(meeting: Meeting) -> bool:
            away = [bot.name for bot in meeting.bots if bot.remote]
            return not away or (remote and self._awaited.isdisjoint(away))

        if (taken := self._queue.take(matches, can_play, self._next_meeting)) is None:
            return None
        bots, numbers = taken
        salt = self._salt if any(bot.remote for bot in bots) else ""
        return Block(bots, tuple((n, self._size_of(n)) for n in numbers), salt=salt)

    def _size_of(self, number: int) -> int:
        return set_size(number, self._players, self._planned if number <= self._sets else None)

    def _next_meeting(self) -> Meeting | None:
        """Return the next meeting of the plan, unless those that are waiting must go first."""
        if self._has_too_few() or len(self._queue) >= _MOST_DEFERRED_CYCLES * len(self._cycle):
            return None
        if self._late:
            return self._late.popleft()
        while not (self._upcoming or self._is_all_planned):
            if self._duration and self._queue.has_slow_meetings():
                return None
            meetings = next(self._passes, None)
            self._upcoming, self._is_all_planned = deque(meetings or ()), meetings is None
        return self._upcoming.popleft() if self._upcoming else None

    def is_exhausted(self) -> bool:
        is_waiting = self._late or self._upcoming or self._queue
        return (self._is_all_planned and not is_waiting) or self._has_too_few()

    def _has_too_few(self) -> bool:
        return len(self._active - self._out) < self._players

    def accept(self, played: PlayedSet) -> list[PlayedSet]:
        lineup = self._queue.close(played.number)
        for unfinished in (self._left, self._owed):
            if lineup in unfinished:
                unfinished[lineup] -= len(played.matches)
        return super().accept(played)

    def on_dropped(self, sets: list[int]) -> None:
        for number in sets:
            self._queue.close(number)

    def seats_left(self) -> Mapping[str, float] | None:
        return _seats_in(self._left) if self._planned else None

    def seats_owed(self) -> Mapping[str, float]:
        return _seats_in(self._owed)

    def on_time_up(self) -> None:
        """Finish the current pass, without the remote bots that have not connected."""
        self._is_all_planned = True
        self._late.clear()
        self._drop(self._awaited)

    def take_orders(self) -> list[Order]:
        if self._clock() >= self._roster_due:
            self._roster_due = self._clock() + _ROSTER_SECONDS
            gone = {m.bot.name for m in self._roster.members() if not m.active} - self._out
            self._orders += [Withdraw(name) for name in sorted(gone)]
            self._drop(gone)
        return super().take_orders()

    def on_retired(self, retired: Retired) -> None:
        if retired.name not in self._out:
            super().on_retired(retired)
            self._roster.note_failure(retired.name, retired.reason)
            self._drop({retired.name})

    def _drop(self, names: set[str]) -> None:
        """Remove these bots from the rest of the session, and their matches from its total."""
        if not names:
            return
        self._out |= names
        self._queue.drop(names)
        self._late = deque(m for m in self._late if names.isdisjoint(m.names))
        self._upcoming = deque(m for m in self._upcoming if names.isdisjoint(m.names))
        for lineup in [each for each in {*self._left, *self._owed} if not names.isdisjoint(each)]:
            lost = self._left.pop(lineup, 0)
            self._owed.pop(lineup, 0)
            self.target = self.target and max(self.matches, self.target - lost)

    def on_presence(self, name: str, connected: bool) -> None:
        self._awaited.discard(name)


def _seats_in(matches: Mapping[Lineup, int]) -> Counter[str]:
    seats: Counter[str] = Counter()
    for lineup, count in matches.items():
        for name in lineup if count > 0 else ():
            seats[name] += count
    return seats
