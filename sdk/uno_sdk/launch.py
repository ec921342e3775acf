"""`python -m uno_sdk.launch FILE` plays a bot for the referee that the environment names."""

from __future__ import annotations

import gc
import os
import sys

from uno_sdk.client import RefereeError, connect
from uno_sdk.errors import BotError
from uno_sdk.loading import load_only_bot
from uno_sdk.wire.messages import CANNOT_LOAD


def main() -> int:
    address, token = os.environ.get("ARENA_ADDRESS"), os.environ.get("ARENA_TOKEN")
    if len(sys.argv) != 2 or not address or not token:
        print("Give one bot file, and set ARENA_ADDRESS and ARENA_TOKEN.", file=sys.stderr)
        return 2
    try:
        del sys.argv[0]  # As a script sees it.
        bot_class = load_only_bot(sys.argv[0])
        gc.freeze()  # Searching all that was imported for cycles would be on the bot's clock.
        gc.set_threshold(20_000)
        connect(bot_class, address, token)
    except (BotError, RefereeError) as error:
        print(error, file=sys.stderr)
        return CANNOT_LOAD if isinstance(error, BotError) else 1
    finally:
        gc.freeze()  # Or Python searches everything for cycles once more, on its way out.
    return 0


if __name__ == "__main__":
    sys.exit(main())
