"""A bot's side of the protocol, from Welcome to Goodbye, over any transport."""

from __future__ import annotations

import inspect
import math
import sys
from collections.abc import Callable, Iterable, Iterator

from uno_sdk import awaiting, debugging
from uno_sdk.batch_handler import BatchHandler
from uno_sdk.bot import Bot
from uno_sdk.errors import RefereeError
from uno_sdk.generated import referee_pb2 as pb
from uno_sdk.instance import BotFactory
from uno_sdk.outbox import DirectOutbox, Outbox
from uno_sdk.params import concurrency_of, defaults_of, read_params
from uno_sdk.wire.batch import WireBatch, read_response
from uno_sdk.wire.messages import UnknownError

SessionRunner = Callable[[dict[str, str], Iterable[bytes], Outbox], Iterator[str]]
"""The type of `run_session` with its first argument, the bot, already given."""


def run_session(
    bot_class: type[Bot], params: dict[str, str], messages: Iterable[bytes], outbox: Outbox
) -> Iterator[str]:
    """Answer the referee's messages until Goodbye. Yield the bot's name once it is welcomed."""
    handler: BatchHandler | None = None
    printed: list[str] = []
    if any(map(inspect.iscoroutinefunction, (bot_class.choose, bot_class.choose_many))):
        awaiting.warm_up()
    if debugging.is_on():
        debugging.watch(bot_class, printed)
    # Messages are decoded in the bot's thread, because gRPC's may be on another core with its own
    # cache.
    for response in map(read_response, messages):
        if isinstance(response, WireBatch):
            printed.clear()  # Whatever is left was printed at the end of a match.
            try:
                if handler:
                    handler.handle(response)
            except UnknownError as error:
                raise RefereeError(str(error)) from None
        elif response.HasField("welcome"):
            texts = params | dict(response.welcome.params)
            factory = BotFactory(bot_class, read_params(bot_class, texts))
            # An arena that launched the bot writes the tracebacks itself, with their match numbers.
            prints = not isinstance(outbox, DirectOutbox)
            handler = BatchHandler(factory, outbox, texts, prints, response.welcome.cpu_clock)
            outbox.set_move_time(move_time := response.welcome.move_time or math.inf)
            # This sets how soon finished answers can be sent during the next decision. It must not
            # be tiny: a thread that waits for the GIL wakes this often, which on a busy machine
            # hides a bot's sleep.
            sys.setswitchinterval(min(max(move_time / 10, 0.001), 0.02))
            ready = pb.Ready(
                reads_match_params=True,
                defaults=defaults_of(bot_class),
                concurrency=concurrency_of(factory, texts),
                answers_in_batches=factory.chooses_many,
            )
            outbox.send(pb.PlayRequest(ready=ready))
            yield response.welcome.name
        elif response.HasField("goodbye"):
            return
