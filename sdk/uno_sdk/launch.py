"""The entry point of a launched bot: `python -m uno_sdk.launch FILE`.

The environment names the referee. With `--stdio=COMMAND` in place of FILE, it runs a program that
uses the line protocol.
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
        # gRPC is imported before the bot's own modules can shadow any that it needs.
        from uno_sdk.client import call
    try:
        del sys.argv[0]  # The bot sees `sys.argv` as a script would.
        session = _session_of(sys.argv[0])
        gc.freeze()  # Otherwise collecting all the imports would be on the bot's clock.
        gc.set_threshold(20_000)
        play_over(int(line), session) if line else call(session, address, token)
    except BotError as error:
        print(f"{WHY_NOT_LOADED}{error}", file=sys.stderr)
        return CANNOT_LOAD
    except RefereeError as error:
        print(error, file=sys.stderr)
        return 1
    finally:
        gc.freeze()  # This skips a slow collection at exit.
    return 0


if __name__ == "__main__":
    sys.exit(main())
