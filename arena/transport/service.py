"""The gRPC server, which authenticates each call and hands its stream to a `Caller`."""

from __future__ import annotations

import asyncio
import dataclasses
import os
from collections.abc import AsyncIterator, Callable
from pathlib import Path

import grpc
from google.protobuf.message import DecodeError

from arena.errors import InputError
from arena.transport.call import Call, Context
from arena.transport.certificate import Certificate
from arena.transport.connection import MAX_MESSAGE_BYTES, Caller, Connection
from arena.transport.listening import Listen, open_port
from arena.transport.tokens import TokenBook
from uno_sdk.generated import referee_pb2 as pb
from uno_sdk.wire.messages import PLAY_METHOD, PROTOCOL_VERSION

HELLO_SECONDS = 10
MAX_STRANGERS = 64
"""The limit on calls that have not sent Hello. The oldest is dropped, so bots can always get in."""
_, SERVICE, _METHOD = PLAY_METHOD.split("/")

_OPTIONS = [
    ("grpc.so_reuseport", 0),  # Otherwise two arenas silently share a port.
    # This is above our own limit, because gRPC's refusal looks like a normal end of the stream.
    ("grpc.max_receive_message_length", 2 * MAX_MESSAGE_BYTES),
    ("grpc.max_concurrent_streams", 16),
    ("grpc.server_handshake_timeout_ms", HELLO_SECONDS * 1000),
    ("grpc.max_connection_idle_ms", HELLO_SECONDS * 1000),
    ("grpc.http2.min_ping_interval_without_data_ms", 4000),
    ("grpc.http2.max_ping_strikes", 0),
]
Status = tuple[grpc.StatusCode, str]


def _credentials(certificate: Certificate) -> grpc.ServerCredentials:
    """Return credentials that give each new connection the latest certificate."""

    def latest() -> grpc.ServerCertificateConfiguration:
        pair = certificate.current()
        return grpc.ssl_server_certificate_configuration([(pair.key, pair.chain)])

    return grpc.dynamic_ssl_server_credentials(latest(), latest)


class Server:
    """A gRPC server that checks each call's token and hands its stream to the token's holder."""

    def __init__(self, on_failure: Callable[[Exception], None]) -> None:
        """Create the server. `on_failure` gets the arena's own errors, so no bot is blamed."""
        self._on_failure = on_failure
        self.tokens: TokenBook[Caller] = TokenBook()
        self._strangers: dict[asyncio.Future[Status], None] = {}
        self._connections: set[Connection] = set()
        self._folder: int | None = None
        self._server = grpc.aio.server(options=_OPTIONS)
        play: grpc.RpcMethodHandler[bytes, bytes] = grpc.stream_stream_rpc_method_handler(
            self._play
        )
        self._server.add_generic_rpc_handlers(
            [grpc.method_handlers_generic_handler(SERVICE, {_METHOD: play})]
        )

    def listen_on_loopback(self) -> str:
        return f"127.0.0.1:{self._server.add_insecure_port('127.0.0.1:0')}"

    def listen_on_socket(self, path: Path) -> None:
        """Listen on a unix socket.

        The path goes through its folder's file descriptor, because gRPC allows only 107 bytes and
        decodes any `%` in it.
        """
        self._folder = os.open(path.parent, os.O_RDONLY)  # gRPC needs it again when it stops.
        self._server.add_insecure_port(f"unix:/proc/self/fd/{self._folder}/{path.name}")
        path.chmod(0o777)

    async def listen_for_remote_bots(self, listen: Listen) -> Listen:
        """Open a port, with health checks and reflection. Return `listen` with the actual port."""
        # These are imported late, so that runs with no remote bots start faster.
        from grpc_health.v1 import health, health_pb2, health_pb2_grpc
        from grpc_reflection.v1alpha import reflection

        try:
            if listen.certificate and listen.key:
                credentials = _credentials(Certificate(listen.certificate, listen.key))
                port = self._server.add_secure_port(listen.target, credentials)
            else:
                port = self._server.add_insecure_port(listen.target)
        except RuntimeError:
            open_port(listen).close()  # gRPC gives no reason, so this raises the system's.
            raise InputError(f"gRPC cannot listen on {listen.target}.") from None
        checks = health.aio.HealthServicer()
        await checks.set(SERVICE, health_pb2.HealthCheckResponse.SERVING)
        health_pb2_grpc.add_HealthServicer_to_server(checks, self._server)
        names = [SERVICE, health.SERVICE_NAME, reflection.SERVICE_NAME]
        reflection.enable_server_reflection(names, self._server)
        return dataclasses.replace(listen, port=port)

    async def start(self) -> None:
        await self._server.start()

    async def stop(self) -> None:
        for connection in self._connections:
            connection.close("the run is over")
        await self._server.stop(0.05 if self._connections else None)
        if self._folder is not None:
            os.close(self._folder)

    async def _play(self, _: AsyncIterator[bytes], context: Context) -> None:
        outcome = await self._identify(context)
        if isinstance(outcome, tuple):
            code, details = outcome
        else:
            connection = Connection(call := Call(context), outcome)
            self._connections.add(connection)
            try:
                await connection.serve()
            except Exception as error:
                self._on_failure(error)
            finally:
                call.close()
                self._connections.discard(connection)
            code, details = connection.status
        context.set_code(code)
        context.set_details(details[:1000])

    async def _identify(self, context: Context) -> Caller | Status:
        first = await self._first_message(context)
        if isinstance(first, tuple):
            return first
        try:
            request = pb.PlayRequest.FromString(first)
        except DecodeError:
            request = pb.PlayRequest()
        if not request.HasField("hello"):
            return grpc.StatusCode.FAILED_PRECONDITION, "the first message must be Hello"
        version = request.hello.protocol_version
        if version != PROTOCOL_VERSION:
            details = f"the bot speaks protocol version {version}, the referee {PROTOCOL_VERSION}"
            return grpc.StatusCode.FAILED_PRECONDITION, details
        caller = self.tokens.redeem(request.hello.token)
        return caller or (grpc.StatusCode.UNAUTHENTICATED, "wrong token")

    async def _first_message(self, context: Context) -> bytes | Status:
        if len(self._strangers) >= MAX_STRANGERS:
            oldest = next(iter(self._strangers))
            del self._strangers[oldest]
            oldest.set_result((grpc.StatusCode.UNAVAILABLE, "too many calls without a Hello"))
        pushed_out: asyncio.Future[Status] = asyncio.get_running_loop().create_future()
        self._strangers[pushed_out] = None
        reading = asyncio.ensure_future(context.read())
        try:
            await asyncio.wait(
                [reading, pushed_out],  # type: ignore[type-var]
                timeout=HELLO_SECONDS,
                return_when=asyncio.FIRST_COMPLETED,
            )
        finally:
            self._strangers.pop(pushed_out, None)
            reading.cancel()
        if reading.done():
            failed = reading.cancelled() or reading.exception()
            message = b"" if failed else reading.result()
            return message if isinstance(message, bytes) else b""
        if pushed_out.done():
            return pushed_out.result()
        return grpc.StatusCode.DEADLINE_EXCEEDED, f"no Hello within {HELLO_SECONDS} s"
