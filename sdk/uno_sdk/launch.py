"""`python -m uno_sdk.launch FILE` plays a bot for the referee that the environment names."""

from __future__ import annotations

import gc
import os
import sys

from uno_sdk.direct import play_over
from uno_sdk.errors import BotError, RefereeError
from uno_sdk.loading import load_only_bot
from uno_sdk.wire.messages import CANNOT_LOAD, DIRECT_LINE, WHY_NOT_LOADED


def main() -> int:
    address, token = os.environ.get("ARENA_ADDRESS"), os.environ.get("ARENA_TOKEN")
    if len(sys.argv) != 2 or not address or not token:
        print("Give one bot file, and set ARENA_ADDRESS and ARENA_TOKEN.", file=sys.stderr)
        return 2
    if line := os.environ.pop(DIRECT_LINE, None):
        os.set_inheritable(int(line), False)
    else:
        from uno_sdk.client import connect  # Before the bot's own modules could hide gRPC's.
    try:
        del sys.argv[0]  # As a script sees it.
        bot_class = load_only_bot(sys.argv[0])
        gc.freeze()  # Searching all that was imported for cycles would be on the bot's clock.
        gc.set_threshold(20_000)
        play_over(int(line), bot_class) if line else connect(bot_class, address, token)
    except (BotError, RefereeError) as error:
        print(WHY_NOT_LOADED * isinstance(error, BotError), error, sep="", file=sys.stderr)
        return CANNOT_LOAD if isinstance(error, BotError) else 1
    finally:
        gc.freeze()  # Or Python searches everything for cycles once more, on its way out.
    return 0


if __name__ == "__main__":
    sys.exit(main())
