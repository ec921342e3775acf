"""Where remote bots may call, and with what protection."""

from __future__ import annotations

import ipaddress
import ssl
from dataclasses import dataclass
from pathlib import Path

from arena.errors import InputError


@dataclass(frozen=True)
class Listen:
    host: str = "127.0.0.1"
    port: int = 0
    """0 takes any free port."""
    certificate: Path | None = None
    key: Path | None = None

    @property
    def target(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"


def split_address(address: str, what: str) -> tuple[str, int]:
    host, _, port = address.rpartition(":")
    if not (host and port.isdecimal() and len(port) < 6 and int(port) < 65536) or "/" in host:
        raise InputError(f"{what} takes HOST:PORT, such as 127.0.0.1:7000, not {address!r}.")
    return host.strip("[]"), int(port)


def read_listen(address: str, certificate: Path | None, key: Path | None, insecure: bool) -> Listen:
    """Check `--listen HOST:PORT` and the flags that go with it."""
    host, port = split_address(address, "--listen")
    if (certificate is None) != (key is None):
        raise InputError("--tls-cert and --tls-key go together.")
    if certificate and key:
        try:
            ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(certificate, key, password="")
        except OSError as error:
            raise InputError(
                f"{certificate} and {key} are not a certificate and its unencrypted key, "
                f"in PEM files: {error.strerror}."
            ) from None
        certificate, key = certificate.resolve(), key.resolve()
    if not (certificate or insecure or is_loopback(host)):
        raise InputError(
            f"{host} can be reached from other machines, which would see tokens and cards in "
            "the clear. Give --tls-cert and --tls-key, or accept that with --insecure."
        )
    return Listen(host, port, certificate, key)


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
