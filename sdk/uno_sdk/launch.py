"""`python -m uno_sdk.launch FILE` plays a bot for the referee that the environment names.

With `--stdio=COMMAND` for FILE, it plays a program that speaks in lines.
"""

from __future__ import annotations

import faulthandler
import functools
import gc
import os
import signal
import sys

from uno_sdk.direct import play_over
from uno_sdk.errors import BotError, RefereeError
from uno_sdk.loader import load_only_bot
from uno_sdk.session import SessionRunner, run_session
from uno_sdk.wire.messages import CANNOT_LOAD, DIRECT_LINE, WHY_NOT_LOADED


def _session_of(bot: str) -> SessionRunner:
    if bot.startswith("--stdio="):
        from uno_sdk.stdio import bridge

        return functools.partial(bridge.run_session, bot.removeprefix("--stdio="))
    if sys.platform != "win32":  # The arena sends this to a stuck bot, to learn where it is.
        faulthandler.register(signal.SIGUSR2, chain=True)
    return functools.partial(run_session, load_only_bot(bot))


def main() -> int:
    address, token = os.environ.get("ARENA_ADDRESS"), os.environ.get("ARENA_TOKEN")
    if len(sys.argv) != 2 or not address or not token:
        print("Give one bot file, and set ARENA_ADDRESS and ARENA_TOKEN.", file=sys.stderr)
        return 2
    if line := os.environ.pop(DIRECT_LINE, None):
        os.set_inheritable(int(line), False)
    else:
        from uno_sdk.client import call  # Before the bot's own modules could hide gRPC's.
    try:
        del sys.argv[0]  # As a script sees it.
        session = _session_of(sys.argv[0])
        gc.freeze()  # Searching all that was imported for cycles would be on the bot's clock.
        gc.set_threshold(20_000)
        play_over(int(line), session) if line else call(session, address, token)
    except BotError as error:
        print(f"{WHY_NOT_LOADED}{error}", file=sys.stderr)
        return CANNOT_LOAD
    except RefereeError as error:
        print(error, file=sys.stderr)
        return 1
    finally:
        gc.freeze()  # Or Python searches everything for cycles once more, on its way out.
    return 0


if __name__ == "__main__":
    sys.exit(main())
