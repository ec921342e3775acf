"""What is shown while a run plays: a progress bar, faults, and remote bots coming and going."""

from __future__ import annotations

import socket
import time
from collections import defaultdict
from collections.abc import Mapping, Sequence

from rich.progress import BarColumn, Progress, TextColumn
from rich.table import Column

from arena.bots.spec import BotSpec
from arena.cli.hints import command, describe_fault, how_to_repeat
from arena.cli.terminal import err, note, safe, warn
from arena.dispatch.coordinator import Observer
from arena.formats.base import Plan
from arena.store.records import Header, LoggedFault, PlayedSet
from arena.store.run import Run
from arena.text.reasons import cause
from arena.text.units import count, duration
from arena.transport.listening import Listen
from arena.worker import messages as m

_CAUSES_SHOWN = 3
"""Of each bot's faults. The rest are counted, and `arena stats` lists them."""
_LINE_SECONDS = 10.0
"""How often progress is printed where there is no terminal to draw a bar on."""


class Display(Observer):
    def __init__(
        self, run: Run, bots: Sequence[BotSpec], tokens: Mapping[str, str], limit: float | None
    ) -> None:
        self.rounds = 0
        self.seconds = 0.0
        self._run = run
        self._tokens = tokens
        self._limit = limit
        self._absent = [bot.name for bot in bots if bot.remote]
        self._causes: defaultdict[str, set[str]] = defaultdict(set)
        self._with_more_faults: set[str] = set()
        self._complained: set[str] = set()
        self._started = self._last_line = time.monotonic()
        self._first: tuple[float, int] | None = None
        words = TextColumn("{task.description}", markup=False, table_column=Column(no_wrap=True))
        self._bar = Progress(
            BarColumn(bar_width=16),
            words,
            console=err,
            transient=True,
            auto_refresh=False,
            redirect_stdout=False,
            disable=not err.is_terminal,
        )
        self._task = self._bar.add_task("Starting the bots", total=None)

    def __enter__(self) -> Display:
        if err.is_terminal:
            self._bar.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.seconds = time.monotonic() - self._started
        if err.is_terminal:
            self._bar.stop()

    def on_listening(self, listen: Listen) -> None:
        host = socket.getfqdn() if listen.host in ("0.0.0.0", "::") else listen.host
        address = Listen(host, listen.port).target
        note(f"Listening on {listen.target}{' with TLS' if listen.certificate else ''}.")
        for name in self._absent:
            token = self._tokens.get(name, "ITS_TOKEN")
            tls = ["--tls"] if listen.certificate else []
            who = f"Waiting for {name}, who" if name in self._tokens else f"At any time, {name}"
            note(f"{who} joins with their own file in place of mybot.py:")
            note("  " + command("join", "mybot.py", address, "--token", token, *tls), "bold")

    def on_set(self, played: PlayedSet) -> None:
        for match in played.matches:
            self.rounds += len(match.rounds)
            for fault in match.faults:
                self._show_fault(match, fault)

    def _show_fault(self, match: Header, fault: LoggedFault) -> None:
        name = match.bots[fault.seat]
        shown, why = self._causes[name], cause(fault.kind, fault.reason)
        if why not in shown and len(shown) < _CAUSES_SHOWN:
            shown.add(why)
            note(describe_fault(match, fault), "yellow")
            note(how_to_repeat(self._run, name, match.match, fault.decision))
        elif name not in self._with_more_faults:
            self._with_more_faults.add(name)
            note(f"{name} has more faults. See: {command('stats', self._run.folder)}")

    def on_report(self, report: m.Retired | m.Presence | m.Problem) -> None:
        name = report.name
        if isinstance(report, m.Presence):
            self._absent = [n for n in self._absent if n != name] + [name] * (not report.connected)
            note(f"{name} has {'joined' if report.connected else 'dropped its connection'}.")
        elif isinstance(report, m.Problem) and name not in self._complained:
            self._complained.add(name)
            warn(f"{name} raised at the end of a match, which costs it nothing:\n{report.text}")
        elif isinstance(report, m.Retired) and self._run.manifest.rated:
            warn(f"{name} is set aside: {report.reason}")

    def on_beat(self, plan: Plan) -> None:
        now = time.monotonic()
        if not err.is_terminal and now - self._last_line < _LINE_SECONDS and self._first:
            return
        if self._first is None and self.rounds:
            self._first = (now, plan.matches)
        parts = [
            f"{plan.matches:,}/{plan.target:,}" if plan.target else count(plan.matches, "match"),
            self._time_left(plan, now),
            f"waiting for {', '.join(self._absent)}" if self._absent else "",
            plan.status(),
        ]
        text = safe("  ".join(part for part in parts if part))
        if err.is_terminal:
            done, total = (plan.matches, plan.target)
            if total is None and self._limit:
                done, total = int(100 * (now - self._started)), int(100 * self._limit)
            self._bar.update(
                self._task, completed=done, total=total, description=text, refresh=True
            )
        elif now - self._last_line >= _LINE_SECONDS:
            self._last_line = now
            note(text)

    def _time_left(self, plan: Plan, now: float) -> str:
        if plan.closing:
            return "finishing the open sets"
        estimates = [self._started + self._limit - now] if self._limit else []
        if plan.target and self._first and plan.matches > self._first[1]:
            rate = (plan.matches - self._first[1]) / (now - self._first[0])
            estimates.append((plan.target - plan.matches) / rate)
        return f"{duration(max(1.0, min(estimates)))} left".replace(".0 ", " ") if estimates else ""
