"""The protocol over the local socket that the arena gives to a launched bot.

Each message is preceded by its length, in four bytes. This avoids gRPC, which would cost more than
the rest of a round trip. The format is private, and is used only when the bot and the arena share
an installation.
"""

from __future__ import annotations

import os
from collections.abc import Iterator

from uno_sdk.errors import RefereeError
from uno_sdk.outbox import DirectOutbox
from uno_sdk.session import SessionRunner
from uno_sdk.wire.messages import framed


def play_over(descriptor: int, session: SessionRunner) -> None:
    """Play until the referee says goodbye. Raises RefereeError, or BotError."""

    def write(messages: list[bytes]) -> None:
        data = b"".join(map(framed, messages))
        while data:
            data = data[os.write(descriptor, data) :]

    def messages() -> Iterator[bytes]:
        with os.fdopen(descriptor, "rb", 1 << 16, closefd=False) as stream:
            while size := int.from_bytes(stream.read(4)):
                if len(message := stream.read(size)) == size:
                    yield message
        raise ConnectionError

    os.set_blocking(descriptor, True)
    try:
        for _ in session({}, messages(), DirectOutbox(write)):
            pass
    except ConnectionError:
        raise RefereeError("lost the referee.") from None
