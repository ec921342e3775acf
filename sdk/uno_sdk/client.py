"""The gRPC client, which connects a bot to a referee and rejoins if the connection drops."""

from __future__ import annotations

import contextlib
import faulthandler
import functools
import sys
import time
from collections.abc import Callable, Iterator

import grpc

from uno_sdk.bot import Bot
from uno_sdk.errors import RefereeError
from uno_sdk.generated import referee_pb2 as pb
from uno_sdk.outbox import Outbox
from uno_sdk.session import SessionRunner, run_session
from uno_sdk.wire.messages import NO_ANSWER, PLAY_METHOD, PROTOCOL_VERSION

_CHANNEL_OPTIONS = [
    ("grpc.enable_http_proxy", 0),  # Otherwise http_proxy applies to loopback too.
    ("grpc.max_receive_message_length", -1),
    ("grpc.use_local_subchannel_pool", 1),  # A new attempt must not inherit a back-off.
]
_PING_OPTIONS = [
    ("grpc.keepalive_time_ms", 5000),
    ("grpc.keepalive_timeout_ms", 7000),
    ("grpc.http2.ping_timeout_ms", 7000),  # Newer versions of gRPC use only this one.
    ("grpc.http2.max_pings_without_data", 0),
    # Despite its name, this is the timeout for connecting.
    ("grpc.min_reconnect_backoff_ms", 5000),
]
"""Options that detect a dead connection within 12 s, well inside the time allowed to rejoin.

A bot that cannot rejoin sends no pings, since they would only make it leave an arena that is
suspended.
"""
_RETRY_SECONDS = 0.25
_WORTH_RETRYING = {
    grpc.StatusCode.UNAVAILABLE,
    grpc.StatusCode.CANCELLED,
    grpc.StatusCode.INTERNAL,
    grpc.StatusCode.UNKNOWN,
}


class RefereeUnreachableError(RefereeError):
    """The error for an address at which no referee answers."""


def connect(
    bot_class: type[Bot],
    address: str,
    token: str,
    *,
    credentials: grpc.ChannelCredentials | None = None,
    params: dict[str, str] | None = None,
    rejoin_seconds: float = 0.0,
    notify: Callable[[str], None] = lambda message: None,
) -> None:
    """Play for the referee at `address` until it says goodbye.

    A connection that drops is tried again for `rejoin_seconds`. The host's parameters override
    `params`. Raises RefereeError, or BotError for a parameter that the bot does not take.
    """
    session = functools.partial(run_session, bot_class)
    call(session, address, token, credentials, params, rejoin_seconds, notify)


def call(
    session: SessionRunner,
    address: str,
    token: str,
    credentials: grpc.ChannelCredentials | None = None,
    params: dict[str, str] | None = None,
    rejoin_seconds: float = 0.0,
    notify: Callable[[str], None] = lambda message: None,
) -> None:
    """Run a session with the referee at `address`. The other arguments are those of `connect`."""
    give_up_at: float | None = None
    while True:
        joined = False
        try:
            with _call(address, token, credentials, rejoin_seconds > 0) as (outbox, messages):
                for name in session(params or {}, messages, outbox):
                    joined = True
                    notify(f"Joined {address} as {name}.")
            return
        except grpc.RpcError as error:
            details = unless_refused(error)
        if joined:
            give_up_at = time.monotonic() + rejoin_seconds
            notify(f"The connection ended ({details}). Rejoining.")
        if give_up_at is None:
            raise RefereeUnreachableError(f"cannot reach a referee at {address}: {details}")
        if time.monotonic() >= give_up_at:
            raise RefereeError(f"lost the referee at {address}: {details}")
        time.sleep(_RETRY_SECONDS)


def probe(address: str, token: str, credentials: grpc.ChannelCredentials | None) -> str:
    """Return the name that belongs to a remote bot's token, and hang up. Raises RefereeError."""
    try:
        with _call(address, token, credentials, True) as (_, messages):
            others = map(pb.PlayResponse.FromString, messages)
            return next((each.welcome.name for each in others if each.HasField("welcome")), "")
    except grpc.RpcError as error:
        raise RefereeUnreachableError(unless_refused(error)) from None


def unless_refused(error: grpc.RpcError) -> str:
    """Return why the call failed if a retry could help, and otherwise raise RefereeError."""
    details = error.details() or "the connection ended"
    if error.code() not in _WORTH_RETRYING:
        raise RefereeError(f"the referee refused: {details}") from None
    return details


def open_channel(
    address: str, credentials: grpc.ChannelCredentials | None, pings: bool
) -> grpc.Channel:
    options = _CHANNEL_OPTIONS + (_PING_OPTIONS if pings else [])
    if credentials is None:
        return grpc.insecure_channel(address, options)
    return grpc.secure_channel(address, credentials, options)


def _show_stack_if_hung_up(call: grpc.Call) -> None:
    """Print where the bot is, if the referee has ended the call because the bot was stuck."""
    if (call.details() or "").startswith(NO_ANSWER):
        faulthandler.dump_traceback()


@contextlib.contextmanager
def _call(
    address: str, token: str, credentials: grpc.ChannelCredentials | None, pings: bool
) -> Iterator[tuple[Outbox, Iterator[bytes]]]:
    channel = open_channel(address, credentials, pings)
    outbox = Outbox(pb.PlayRequest(hello=pb.Hello(token=token, protocol_version=PROTOCOL_VERSION)))
    play = channel.stream_stream(PLAY_METHOD, bytes, bytes)
    try:
        responses = play(outbox.requests())
        # Windows has no signal that could ask for the stack.
        if sys.platform == "win32" and not pings:
            responses.add_callback(lambda: _show_stack_if_hung_up(responses))
        yield outbox, responses
    finally:
        outbox.close()
        channel.close()
