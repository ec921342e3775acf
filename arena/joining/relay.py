"""A relay on loopback, which forwards a bot program's calls to the remote referee.

It gives a bot in any language TLS, its parameters, and the detection of a dead connection.
"""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import grpc

from arena.bots.spec import BotSpec
from arena.joining.endpoint import Endpoint
from uno_sdk.client import open_channel
from uno_sdk.generated import referee_pb2 as pb
from uno_sdk.wire.messages import PLAY_METHOD


@contextlib.contextmanager
def relay_to(invitation: Endpoint, bot: BotSpec) -> Iterator[str]:
    """Run a relay, and yield its address. The host's parameters override the bot's."""

    def with_limit(requests: Iterator[bytes]) -> Iterator[bytes]:
        for message in requests:
            request = pb.PlayRequest.FromString(message)
            if request.HasField("ready"):
                request.ready.max_tables = bot.tables or request.ready.max_tables
                yield request.SerializeToString()
                break
            yield message
        yield from requests

    def play(requests: Iterator[bytes], context: Any) -> Iterator[bytes]:
        with open_channel(invitation.address, invitation.credentials, pings=True) as channel:
            responses: Any = channel.stream_stream(PLAY_METHOD, bytes, bytes)(with_limit(requests))
            context.add_callback(responses.cancel)
            try:
                for message in responses:
                    response = pb.PlayResponse.FromString(message)
                    if response.HasField("welcome"):
                        response.welcome.params.update({**bot.params, **response.welcome.params})
                        yield response.SerializeToString()
                        break
                    yield message
                yield from responses
            except grpc.RpcError as error:
                context.abort(error.code(), error.details() or "")

    _, service, method = PLAY_METHOD.split("/")
    handler: grpc.RpcMethodHandler[bytes, bytes] = grpc.stream_stream_rpc_method_handler(play)
    server = grpc.server(ThreadPoolExecutor(4), options=[("grpc.max_receive_message_length", -1)])
    server.add_generic_rpc_handlers(
        [grpc.method_handlers_generic_handler(service, {method: handler})]
    )
    port = server.add_insecure_port("127.0.0.1:0")
    server.start()
    try:
        yield f"127.0.0.1:{port}"
    finally:
        server.stop(None)
