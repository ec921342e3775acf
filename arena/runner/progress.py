"""Progress messages for a watcher, made from the coordinator's reports."""

from __future__ import annotations

import socket
import time
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence

from arena.bots.spec import BotSpec
from arena.results.document import Line, Tone
from arena.runner.hints import describe_fault, how_to_repeat
from arena.runner.scheduler import RunScheduler
from arena.runner.watcher import Invitation, Progress, Watcher
from arena.store.schema import Header, LoggedFault, PlayedSet
from arena.text.commands import command, how_to_join
from arena.text.reasons import cause
from arena.text.units import count, duration, rough_duration
from arena.transport.listening import Listen
from arena.worker import messages as m

_CAUSES_SHOWN = 3
"""How many different causes of each bot's faults are shown. `arena stats` lists the rest."""
_ESTIMATE_SECONDS = 0.5
_ANNOUNCE_AFTER = 4.0
"""The seconds of play to measure before announcing how long the run will take."""
_WORTH_ANNOUNCING, _LONG = 30.0, 3600.0
_SLOWEST_SHOWN = 3


class ProgressReporter:
    """An observer that turns a session's sets, faults and notifications into a watcher's calls."""

    def __init__(
        self,
        watcher: Watcher,
        scheduler: RunScheduler,
        bots: Sequence[BotSpec],
        tokens: Mapping[str, str],
        limit: float | None,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self.rounds = 0
        self._watcher = watcher
        self._scheduler = scheduler
        self._tokens = tokens
        self._limit = limit
        self._absent = [bot.name for bot in bots if bot.remote and not bot.person]
        self._people = [bot.name for bot in bots if bot.person]
        self._causes: defaultdict[str, set[str]] = defaultdict(set)
        self._with_more_faults: set[str] = set()
        self._warned_of: set[str] = set()
        self._clock = clock
        self._started = self._estimate_due = clock()
        self._left: float | None = None
        self._playing_since: float | None = None
        self._announced = 0.0

    @property
    def seconds(self) -> float:
        return self._clock() - self._started

    def wants_to_stop(self) -> bool:
        return self._watcher.stopping

    def on_set(self, played: PlayedSet) -> None:
        for match in played.matches:
            self.rounds += len(match.rounds)
            for fault in match.faults if self._scheduler.reports_faults else ():
                self._report_fault(match, fault)

    def on_notification(self, notification: m.Notification) -> None:
        match notification:
            case m.Listening(listen):
                self._invite(listen)
            case m.Notice(text):
                self._watcher.warn(text)
            case m.Presence(name, connected) if name not in self._people:
                self._absent = [n for n in self._absent if n != name]
                if not connected:
                    self._absent.append(name)
                self._note(f"{name} has {'joined' if connected else 'dropped its connection'}.")
            case m.HookError(name, text) if self._scheduler.reports_faults:
                if name not in self._warned_of:
                    self._warned_of.add(name)
                    what = "raised at the end of a match, which costs it nothing"
                    self._watcher.warn(f"{name} {what}:\n{text}")
            case m.Retired(name, reason) if self._scheduler.reports_retirements:
                self._absent = [n for n in self._absent if n != name]
                self._watcher.warn(f"{name} is set aside: {reason}")

    def on_beat(self) -> None:
        now, matches, target = self._clock(), self._scheduler.matches, self._scheduler.target
        if now >= self._estimate_due:
            self._estimate_due = now + _ESTIMATE_SECONDS
            self._left = self._estimate(now)
            self._announce(now)
        parts = [
            f"{matches:,}/{target:,}" if target else count(matches, "match"),
            self._time_left(),
            f"waiting for {', '.join(self._absent)}" if self._absent else "",
            self._scheduler.status(),
        ]
        done = matches / target if target else self._limit and min(1.0, self.seconds / self._limit)
        self._watcher.on_progress(Progress(matches, target, done, "  ".join(filter(None, parts))))

    def _note(self, text: str, tone: Tone = "plain") -> None:
        self._watcher.on_note(Line(text, tone))

    def _invite(self, listen: Listen) -> None:
        host = socket.getfqdn() if listen.host in ("0.0.0.0", "::") else listen.host
        address = Listen(host, listen.port).target
        for name in self._people:
            self._watcher.on_invitation(Invitation(name, address, self._tokens[name]))
        if self._absent or not self._people:
            tls = " with TLS" if listen.certificate else ""
            self._note(f"Listening on {listen.target}{tls}. Remote bots can join there.")
        for name in self._absent:
            token = self._tokens.get(name)
            who = f"Waiting for {name}, who" if token else f"At any time, {name}"
            join = how_to_join(address, token or "ITS_TOKEN", listen.certificate is not None)
            self._note(f"{who} joins with their own file in place of mybot.py:\n  {join}", "strong")
            self._watcher.on_invitation(Invitation(name, address, token))

    def _report_fault(self, match: Header, fault: LoggedFault) -> None:
        name, run = match.bots[fault.seat], self._scheduler.run
        shown, why = self._causes[name], cause(fault.kind, fault.reason)
        if why not in shown and len(shown) < _CAUSES_SHOWN:
            shown.add(why)
            self._note(describe_fault(match, fault), "warning")
            self._note(how_to_repeat(run, name, match.match, fault.decision))
        elif name not in self._with_more_faults:
            self._with_more_faults.add(name)
            self._note(f"{name} has more faults. See: {command('stats', run.folder)}")

    def _estimate(self, now: float) -> float | None:
        """Return the estimated seconds left, or None if there is no estimate yet."""
        scheduler, estimator = self._scheduler, self._scheduler.estimator
        estimator.measure(now)
        estimates = []
        if estimator.has_measured and (seats := scheduler.seats_left()):
            estimates.append(estimator.seconds_for(seats))
        if self._limit:
            owed = estimator.seconds_for(scheduler.seats_owed())
            estimates.append(max(self._limit - self.seconds, owed))
        return min(estimates, default=None)

    def _announce(self, now: float) -> None:
        """Say how long the run will take, and say it again if that more than doubles."""
        scheduler, left = self._scheduler, self._left
        if not (scheduler.ways_to_shorten and scheduler.speeds.decisions) or self._people:
            return
        self._playing_since = now if self._playing_since is None else self._playing_since
        if left is None or now - self._playing_since < _ANNOUNCE_AFTER:
            return
        whole, expected = self.seconds + left, max(self._announced, self._limit or 0.0)
        if left < _WORTH_ANNOUNCING or whole <= 2 * expected:
            return
        self._announced = whole
        why = ", so that all play equally often" if self._limit else ""
        self._note(
            f"This will take about {rough_duration(left)}{why}.",
            "strong" if left > _LONG else "plain",
        )
        if left > _LONG:
            self._note(f"{self._name_the_slowest()}{scheduler.ways_to_shorten}")

    def _name_the_slowest(self) -> str:
        scheduler = self._scheduler
        slowest = scheduler.estimator.slowest(scheduler.seats_left() or scheduler.seats_owed())
        named = [
            f"{name} ({duration(scheduler.speeds.per_decision(name))} a decision)"
            for name in slowest[:_SLOWEST_SHOWN]
        ]
        if more := len(slowest) - len(named):
            named.append(f"and {more} more")
        return f"Slowest: {', '.join(named)}. " if named else ""

    def _time_left(self) -> str:
        if self._scheduler.closing:
            return "finishing the open sets"
        return "" if self._left is None else f"{rough_duration(self._left)} left"
