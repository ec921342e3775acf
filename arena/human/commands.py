"""The `play` command. A person is one more client of the referee, with one table and no clock."""

from __future__ import annotations

import contextlib
import functools
import threading
from collections.abc import Callable, Sequence
from typing import Unpack

from msgspec.structs import replace

from arena.errors import InputError
from arena.human.scheduler import HumanScheduler
from arena.human.seat import HumanSeat, RunEnded
from arena.results.base import Result
from arena.results.document import Line
from arena.runner import session, settings
from arena.runner.like import fill_table, with_like
from arena.runner.options import GameOptions, PlayOptions, StrPath
from arena.runner.sandboxing import with_sandbox
from arena.runner.scheduler import SessionOptions
from arena.runner.watcher import Invitation, Progress, Watcher
from arena.store.run import Run, new_run
from uno_engine import Action, Event, View
from uno_engine.actions import MAX_PLAYERS
from uno_sdk import Bot, MatchResult
from uno_sdk.client import connect
from uno_sdk.errors import RefereeError

PERSON = "human"
USUAL_OPPONENT = "expert"


async def play(
    bots: Sequence[StrPath],
    seat: HumanSeat,
    on_ready: Callable[[Run], None],
    **options: Unpack[PlayOptions],
) -> Result:
    """Play until the watcher stops it. `on_ready` is called once, as the first match is dealt."""
    if len(bots) >= MAX_PLAYERS:
        raise InputError(f"a table has room for you and {MAX_PLAYERS - 1} bots, not {len(bots)}.")
    options = with_like(options)
    seated = [f"remote:{PERSON}", *(bots or [USUAL_OPPONENT])]
    arguments = fill_table(seated, USUAL_OPPONENT, options)
    person, *others = settings.read_entrants(arguments, options).bots
    game: GameOptions = options.copy()
    game["no_duplicate"] = True
    manifest = settings.new_manifest(
        "play",
        settings.read_game(game, len(arguments)),
        bots=[replace(person, person=True), *others],
        limits=with_sandbox(
            settings.read_limits({"start_time": options.get("start_time")}), options
        ),
    )
    with new_run(settings.read_path_option(options.get("out")), manifest) as run:
        connector = _HumanConnector(session.watcher_of(options), seat, lambda: on_ready(run))
        try:
            result, _ = await session.play(
                run,
                functools.partial(HumanScheduler, human=seat),
                SessionOptions(manifest.limits),
                {"watcher": connector},
            )
            seat.close(result.for_page(private=True).failure or "The arena has been stopped.")
        finally:
            seat.close("The arena has stopped. Its terminal says why.")
    return result


class _HumanConnector(Watcher):
    """A watcher that connects the person's seat, and forwards other events to the caller's."""

    def __init__(self, outer: Watcher, seat: HumanSeat, on_ready: Callable[[], None]) -> None:
        self._outer = outer
        self._seat = seat
        self._on_ready: Callable[[], None] | None = on_ready

    def on_note(self, note: Line) -> None:
        self._outer.on_note(note)

    def on_progress(self, progress: Progress) -> None:
        self.stopping = self.stopping or self._outer.stopping
        if self._on_ready and self._seat.watch(-1, 0)[1].frames:
            on_ready, self._on_ready = self._on_ready, None
            on_ready()

    def on_invitation(self, invitation: Invitation) -> None:
        if invitation.name != PERSON:
            return self._outer.on_invitation(invitation)
        threading.Thread(target=self._connect, args=(invitation,), daemon=True).start()

    def _connect(self, invitation: Invitation) -> None:
        # If the connection is lost, the seat is retired like any bot, and the result says so.
        with contextlib.suppress(RunEnded, RefereeError):
            connect(_bot_for(self._seat), invitation.address, invitation.token or "")


def _bot_for(seat: HumanSeat) -> type[Bot]:
    class Person(Bot):
        def setup(self) -> None:
            seat.begin(self.seat)

        def on_event(self, event: Event) -> None:
            seat.hear(event)

        def choose(self, view: View) -> Action:
            action, self.calls = seat.ask(view)
            return action

        def call_uno(self, view: View, action: Action) -> bool:
            return self.calls

        def on_match_end(self, result: MatchResult) -> None:
            seat.end()

    return Person
