"""The protocol's messages over a socket that the arena hands to a bot which it launches.

Each comes after its length, in four bytes. gRPC would cost more than all the rest of a round trip.
This is private to one version: it is used only where bot and arena share their installation.
"""

from __future__ import annotations

import socket
from collections.abc import Iterator

from uno_sdk.conversation import Conversation
from uno_sdk.errors import RefereeError
from uno_sdk.outbox import DirectOutbox
from uno_sdk.wire.messages import framed


def play_over(descriptor: int, talk: Conversation) -> None:
    """Play until the referee says goodbye. Raises RefereeError, or BotError."""
    line = socket.socket(fileno=descriptor)
    line.settimeout(None)  # The bot may have set a default.
    outbox = DirectOutbox(lambda messages: line.sendall(b"".join(map(framed, messages))))

    def messages() -> Iterator[bytes]:
        with line.makefile("rb", 1 << 16) as stream:
            while size := int.from_bytes(stream.read(4)):
                if len(message := stream.read(size)) == size:
                    yield message
        raise ConnectionError

    try:
        for _ in talk({}, messages(), outbox):
            pass
    except ConnectionError:
        raise RefereeError("lost the referee.") from None
