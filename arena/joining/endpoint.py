"""A remote referee's address and TLS settings, and the diagnosis of a failed connection."""

from __future__ import annotations

import contextlib
import os
import socket
import ssl
from dataclasses import dataclass
from pathlib import Path

import grpc

from arena.errors import ArenaError
from arena.text.addresses import split_address
from arena.transport.trust import answered_without_tls, client_context, why_refused

_PATIENCE = 5.0


@dataclass(frozen=True)
class Endpoint:
    address: str
    token: str
    tls: ssl.SSLContext | None
    credentials: grpc.ChannelCredentials | None

    @staticmethod
    def at(address: str, token: str, tls: bool, authority: Path | None) -> Endpoint:
        split_address(address, "ADDRESS")
        if not (tls or authority):
            return Endpoint(address, token, None, None)
        context = client_context(authority)
        context.set_alpn_protocols(["h2"])
        roots = authority.read_bytes() if authority else _system_roots()
        return Endpoint(address, token, context, grpc.ssl_channel_credentials(roots or None))

    def why_unreachable(self) -> str:
        """Return why the referee is unreachable, or raise ArenaError if waiting cannot help.

        gRPC itself reports every cause as UNAVAILABLE.
        """
        host, port = split_address(self.address, "ADDRESS")
        try:
            raw = socket.create_connection((host, port), _PATIENCE)
        except OSError as error:
            return f"{str(error.strerror or error).lower()}. Is the host listening there?"
        with raw:
            if mismatch := self._tls_mismatch(raw, host):
                raise ArenaError(f"cannot join {self.address}: {mismatch}")
        return "what answers there is not a UNO Arena referee."

    def _tls_mismatch(self, raw: socket.socket, host: str) -> str | None:
        anyone = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        anyone.check_hostname, anyone.verify_mode = False, ssl.CERT_NONE
        anyone.set_alpn_protocols(["h2"])
        try:
            (self.tls or anyone).wrap_socket(raw, server_hostname=host).close()
        except ssl.SSLCertVerificationError as error:
            return f"{why_refused(error, '--tls-ca FILE')}."
        except OSError as error:
            if self.tls and answered_without_tls(error):
                return "it does not use TLS. Leave out --tls and --tls-ca."
            return None
        if self.tls:
            return None
        return "it uses TLS. Add --tls, or --tls-ca FILE for a certificate of the host's own."


def _system_roots() -> bytes:
    """Return the system's root certificates.

    By default gRPC trusts only its bundled list, which lacks a school's or a company's own
    authority.
    """
    context, found = ssl.create_default_context(), ssl.get_default_verify_paths()
    named = filter(None, [found.cafile, os.environ.get("GRPC_DEFAULT_SSL_ROOTS_FILE_PATH")])
    # Windows keeps its roots in a certificate store, which the context has already loaded.
    roots = [ssl.DER_cert_to_PEM_cert(root).encode() for root in context.get_ca_certs(True)]
    for file in [*map(Path, named), *(Path(found.capath).glob("*.[0-9]") if found.capath else ())]:
        with contextlib.suppress(OSError):
            roots.append(file.read_bytes())
    return b"\n".join(roots)
