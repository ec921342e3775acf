"""The runner of a remote bot, which waits for the host and reconnects after a drop."""

from __future__ import annotations

import contextlib
import math
import os
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass

import psutil

from arena.bots.spec import BotSpec
from arena.errors import ArenaError, InputError
from arena.joining.endpoint import Endpoint
from arena.joining.relay import relay_to
from arena.launch.building import build_here
from arena.launch.environment import bot_environment
from uno_sdk import Bot, BotError
from uno_sdk.client import RefereeUnreachableError, connect, probe
from uno_sdk.errors import RefereeError
from uno_sdk.loader import load_only_bot
from uno_sdk.wire.messages import CANNOT_LOAD

_PAUSE = 0.5
_A_REAL_START = 5.0
"""The seconds that a program must run before a failure resets the time allowed for rejoining."""


@dataclass
class RemoteRunner:
    """The runner of one bot on this machine for a remote referee, as used by `arena join`."""

    bot: BotSpec
    invitation: Endpoint
    patience: float
    """How many seconds to keep trying to connect, both at first and after a drop."""
    notify: Callable[[str], None]

    def run(self, stay: bool) -> None:
        """Play until the referee says goodbye. With `stay`, wait for its later runs too."""
        bot, network_patience = self.bot, math.inf if stay else self.patience
        try:
            # A Python bot runs in this process, so that a debugger works.
            bot_class = self._load() if bot.uses_our_sdk and not bot.tables else None
            while True:
                if bot_class:
                    self._play_here(bot_class, network_patience)
                else:
                    self._play_program(network_patience)
                waiting = " Waiting for its next run." if stay else ""
                self.notify(f"The host has finished.{waiting}")
                if not stay:
                    return
                # Without a pause, the bot might rejoin the run that is ending.
                time.sleep(2 * _PAUSE)
        except BotError as error:
            raise InputError(str(error)) from None
        except RefereeError as error:
            raise ArenaError(str(error)) from None

    def _load(self) -> type[Bot]:
        os.chdir(self.bot.folder)
        return load_only_bot(self.bot.path)

    def _wait_for_host(self, patience: float) -> str:
        """Wait until the host answers, and return the name that belongs to the token."""
        invitation, deadline, told = self.invitation, time.monotonic() + patience, False
        while True:
            with contextlib.suppress(RefereeUnreachableError):
                return probe(invitation.address, invitation.token, invitation.credentials)
            why = invitation.why_unreachable()
            if time.monotonic() >= deadline:
                raise ArenaError(f"cannot join {invitation.address}: {why}")
            if not told:
                told = True
                limit = f", for up to {patience:g} s" if patience < math.inf else ""
                self.notify(f"Waiting for {invitation.address}{limit}: {why}")
            time.sleep(_PAUSE)

    def _play_here(self, bot_class: type[Bot], patience: float) -> None:
        while True:
            self._wait_for_host(patience)
            with contextlib.suppress(RefereeUnreachableError):
                return connect(
                    bot_class,
                    self.invitation.address,
                    self.invitation.token,
                    credentials=self.invitation.credentials,
                    params=self.bot.params,
                    rejoin_seconds=patience,
                    notify=self.notify,
                )
            time.sleep(_PAUSE)

    def _play_program(self, patience: float) -> None:
        """Run the bot's program, and start it again whenever it fails."""
        bot, give_up_at = build_here(self.bot), math.inf
        with relay_to(self.invitation, bot) as address:
            environment = bot_environment(os.environ, address, self.invitation.token)
            while True:
                self.notify(
                    f"Joining {self.invitation.address} as {self._wait_for_host(patience)}."
                )
                started = time.monotonic()
                status = _run(bot, environment)
                if status == 0:
                    return
                if status == CANNOT_LOAD:
                    raise InputError(f"{bot.name} cannot play as it is, and has said why above.")
                if give_up_at == math.inf or time.monotonic() - started > _A_REAL_START:
                    give_up_at = time.monotonic() + self.patience
                if time.monotonic() >= give_up_at:
                    raise ArenaError(f"{bot.name} keeps exiting, last with status {status}.")
                self.notify(f"{bot.name} exited with status {status}. Rejoining.")
                time.sleep(_PAUSE)


def _run(bot: BotSpec, environment: dict[str, str]) -> int:
    with subprocess.Popen(bot.launch_command(), cwd=bot.folder, env=environment) as process:
        try:
            return process.wait()
        finally:
            end_descendants()


def end_descendants() -> None:
    for child in psutil.Process().children(recursive=True):
        with contextlib.suppress(psutil.Error):
            child.kill()
