"""Running a bot on this machine for a referee elsewhere."""

from __future__ import annotations

import asyncio
import contextlib
import os
import socket
import ssl
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import grpc

from arena.bots.spec import BotSpec
from arena.errors import ArenaError, InputError
from arena.launch.process import bot_environment
from arena.text.addresses import split_address
from uno_sdk import BotError, load_bot
from uno_sdk.client import RefereeError, UnreachableError, connect, knock

_PATIENCE = 5.0


@dataclass(frozen=True)
class Invitation:
    address: str
    token: str
    tls: ssl.SSLContext | None
    authority: bytes | None

    @staticmethod
    def at(address: str, token: str, tls: bool, authority: Path | None) -> Invitation:
        split_address(address, "ADDRESS")
        if not (tls or authority):
            return Invitation(address, token, None, None)
        try:
            context = ssl.create_default_context(cafile=authority)
        except OSError as error:
            raise InputError(f"{authority} is not a PEM certificate: {error.strerror}.") from None
        context.verify_flags &= ~ssl.VERIFY_X509_STRICT  # As lenient as gRPC.
        context.set_alpn_protocols(["h2"])
        return Invitation(address, token, context, authority.read_bytes() if authority else None)

    @property
    def credentials(self) -> grpc.ChannelCredentials | None:
        return grpc.ssl_channel_credentials(self.authority) if self.tls else None


def join_referee(
    bot: BotSpec, invitation: Invitation, rejoin: float, notify: Callable[[str], None]
) -> None:
    """Play until the referee says goodbye. A Python bot runs in this process, for a debugger."""
    try:
        if bot.file and not bot.python:
            os.chdir(bot.folder)
            connect(
                load_bot(bot.path),
                invitation.address,
                invitation.token,
                credentials=invitation.credentials,
                params=bot.params,
                rejoin_seconds=rejoin,
                notify=notify,
            )
        else:
            asyncio.run(_run_command(bot, invitation, rejoin, notify))
    except BotError as error:
        raise InputError(str(error)) from None
    except UnreachableError:
        raise ArenaError(f"cannot join {invitation.address}: {_diagnose(invitation)}") from None
    except RefereeError as error:
        raise ArenaError(str(error)) from None


def _diagnose(invitation: Invitation) -> str:
    """gRPC reports every one of these as UNAVAILABLE."""
    host, port = split_address(invitation.address, "ADDRESS")
    anyone = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    anyone.check_hostname, anyone.verify_mode = False, ssl.CERT_NONE
    anyone.set_alpn_protocols(["h2"])
    try:
        raw = socket.create_connection((host, port), _PATIENCE)
    except OSError as error:
        return f"{str(error.strerror or error).lower()}. Is the host listening there?"
    try:
        (invitation.tls or anyone).wrap_socket(raw, server_hostname=host).close()
    except ssl.SSLCertVerificationError as error:
        advice = "Use a name that it was made for, and trust its issuer with --tls-ca FILE."
        return f"its TLS certificate is refused: {error.verify_message.rstrip('.')}. {advice}"
    except OSError:
        if invitation.tls:
            return "it does not use TLS. Leave out --tls and --tls-ca."
    else:
        if not invitation.tls:
            return "it uses TLS. Add --tls, or --tls-ca FILE for a certificate of the host's own."
    finally:
        raw.close()
    return "what answers there is not a UNO Arena referee."


async def _run_command(
    bot: BotSpec, invitation: Invitation, rejoin: float, notify: Callable[[str], None]
) -> None:
    """Start the program again whenever it fails. It speaks plaintext to a relay, which adds TLS."""
    host, port = split_address(invitation.address, "ADDRESS")

    async def relay(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with contextlib.suppress(OSError, asyncio.CancelledError), contextlib.closing(writer):
            far_reader, far_writer = await asyncio.open_connection(host, port, ssl=invitation.tls)
            await asyncio.gather(_copy(reader, far_writer), _copy(far_reader, writer))

    async with await asyncio.start_server(relay, "127.0.0.1", 0) as server:
        local = f"127.0.0.1:{server.sockets[0].getsockname()[1]}"
        environment = bot_environment(dict(os.environ), local, invitation.token)
        give_up_at = 0.0
        while True:
            try:
                name = await asyncio.to_thread(
                    knock, invitation.address, invitation.token, invitation.credentials
                )
            except UnreachableError:
                if time.monotonic() >= give_up_at:
                    raise
            else:
                notify(f"Joining {invitation.address} as {name}.")
                started = time.monotonic()
                status = await _run_once(bot, environment)
                if status == 0:
                    return
                if not give_up_at or time.monotonic() - started > _PATIENCE:
                    give_up_at = time.monotonic() + rejoin
                if time.monotonic() >= give_up_at:
                    raise ArenaError(f"{bot.name} keeps exiting, last with status {status}.")
                notify(f"{bot.name} exited with status {status}. Rejoining.")
            await asyncio.sleep(0.5)


async def _run_once(bot: BotSpec, environment: dict[str, str]) -> int:
    command = bot.launch_command()
    process = await asyncio.create_subprocess_exec(*command, cwd=bot.folder, env=environment)
    try:
        return await process.wait()
    finally:
        with contextlib.suppress(ProcessLookupError):
            process.kill()


async def _copy(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    with contextlib.closing(writer):
        while data := await reader.read(1 << 16):
            writer.write(data)
            await writer.drain()
