"""Where remote bots may call, and with what protection."""

from __future__ import annotations

import base64
import re
import socket
import ssl
from dataclasses import dataclass
from pathlib import Path

from arena.errors import InputError
from arena.text.addresses import is_loopback, split_address

_USABLE_KEYS = {
    "RSA": "06092a864886f70d010101",
    "P-256": "06082a8648ce3d030107",
    "P-384": "06052b81040022",
}
"""The keys that gRPC takes, as certificates name them. Any other fails every handshake."""


@dataclass(frozen=True)
class Listen:
    """The address at which remote bots may call, with the certificate and key for TLS."""

    host: str = "127.0.0.1"
    port: int = 0
    """0 takes any free port."""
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
        try:
            ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(certificate, key, password="")
        except OSError as error:
            raise InputError(
                f"{certificate} and {key} are not a certificate and its unencrypted key, "
                f"in PEM files: {error.strerror}."
            ) from None
        _check_key_type(certificate)
        certificate, key = certificate.resolve(), key.resolve()
    if not (certificate or insecure or is_loopback(host)):
        raise InputError(
            f"{host} can be reached from other machines, which would see tokens and cards in "
            "the clear. Give --tls-cert and --tls-key, or accept that with --insecure."
        )
    return Listen(host, port, certificate, key)


def _check_key_type(certificate: Path) -> None:
    first = re.search(rb"CERTIFICATE-----(.*?)-----END", certificate.read_bytes(), re.DOTALL)
    encoded = base64.b64decode(first[1]) if first else b""
    if not any(bytes.fromhex(name) in encoded for name in _USABLE_KEYS.values()):
        raise InputError(
            f"gRPC cannot use the type of key in {certificate}. "
            f"Make one of these: {', '.join(_USABLE_KEYS)}."
        )


def open_port(listen: Listen) -> socket.socket:
    """A listening socket. Raises InputError with the system's reason."""
    family = socket.AF_INET6 if ":" in listen.host else socket.AF_INET
    try:
        return socket.create_server((listen.host, listen.port), family=family)
    except OSError as error:
        cause = str(error.strerror).partition(" (")[0].lower()
        raise InputError(
            f"cannot listen on {listen.target}: {cause}. "
            "Choose another, or port 0 for any free one."
        ) from None
