"""The certificate authorities that the arena trusts when it calls a server."""

from __future__ import annotations

import ssl
from pathlib import Path

import truststore

from arena.errors import InputError


def client_context(authority: Path | None) -> ssl.SSLContext:
    """Return a context that trusts this authority alone, or else those that the system trusts."""
    if authority:
        try:
            context = ssl.create_default_context(cafile=authority)
        except OSError as error:
            raise InputError(f"{authority} is not a PEM certificate: {error.strerror}.") from None
    else:
        # python.org's Python for macOS has no root certificates of its own.
        context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.load_default_certs()  # So that SSL_CERT_FILE counts on every system.
    context.verify_flags &= ~ssl.VERIFY_X509_STRICT  # As lenient as gRPC.
    return context
