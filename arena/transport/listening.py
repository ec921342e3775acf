"""The address and TLS settings with which the referee listens for remote bots."""

from __future__ import annotations

import socket
from dataclasses import dataclass
from pathlib import Path

from arena.errors import InputError
from arena.text.addresses import is_loopback, split_address
from arena.transport.certificate import Certificate


@dataclass(frozen=True)
class Listen:
    host: str = "127.0.0.1"
    port: int = 0
    """The port, or 0 for any free one."""
    certificate: Path | None = None
    key: Path | None = None

    @property
    def target(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"


def read_listen(address: str, certificate: Path | None, key: Path | None, insecure: bool) -> Listen:
    """Check `--listen HOST:PORT` and the flags that go with it."""
    host, port = split_address(address, "--listen")
    if (certificate is None) != (key is None):
        raise InputError("--tls-cert and --tls-key go together.")
    if certificate and key:
        Certificate(certificate, key)
        # Links are not resolved, because certbot renews a certificate by changing their targets.
        certificate, key = certificate.absolute(), key.absolute()
    if not (certificate or insecure or is_loopback(host)):
        raise InputError(
            f"{host} can be reached from other machines, which would see tokens and cards in "
            "the clear. Give --tls-cert and --tls-key, or accept that with --insecure."
        )
    return Listen(host, port, certificate, key)


def open_port(listen: Listen) -> socket.socket:
    """Return a listening socket, or raise InputError with the system's reason."""
    family = socket.AF_INET6 if ":" in listen.host else socket.AF_INET
    try:
        return socket.create_server((listen.host, listen.port), family=family)
    except OSError as error:
        cause = str(error.strerror).partition(" (")[0].lower()
        raise InputError(
            f"cannot listen on {listen.target}: {cause}. "
            "Choose another, or port 0 for any free one."
        ) from None
