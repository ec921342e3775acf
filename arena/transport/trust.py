"""The authorities that the arena trusts when it calls a server, and why a handshake failed."""

from __future__ import annotations

import ssl
from pathlib import Path

import truststore

from arena.errors import InputError


def client_context(authority: Path | None) -> ssl.SSLContext:
    """Return a context that trusts only this authority, or else the system's authorities."""
    if authority:
        try:
            context = ssl.create_default_context(cafile=authority)
        except OSError as error:
            raise InputError(f"{authority} is not a PEM certificate: {error.strerror}.") from None
    else:
        # python.org's Python for macOS has no root certificates of its own.
        context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.load_default_certs()  # This makes SSL_CERT_FILE work on every system.
    context.verify_flags &= ~ssl.VERIFY_X509_STRICT  # gRPC is not strict either.
    return context


def why_refused(error: ssl.SSLCertVerificationError, how_to_trust: str) -> str:
    """Say what is wrong with a server's certificate, and what the user can do about it."""
    return (
        f"its TLS certificate is refused: {error.verify_message.rstrip('.')}. "
        f"Use a name that it was made for, and trust its issuer with {how_to_trust}"
    )


def answered_without_tls(error: object) -> bool:
    """Return whether a handshake failed because the server does not use TLS."""
    return getattr(error, "reason", None) in ("WRONG_VERSION_NUMBER", "RECORD_LAYER_FAILURE")
