"""A TLS certificate and its key, which are read again when they are renewed."""

from __future__ import annotations

import base64
import re
import ssl
import threading
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from arena.errors import InputError

_USABLE_KEYS = {
    "RSA": "06092a864886f70d010101",
    "P-256": "06082a8648ce3d030107",
    "P-384": "06052b81040022",
}
"""The key types that gRPC accepts, with their encoded OIDs. Others fail every handshake."""


class KeyPair(NamedTuple):
    """A certificate chain and its key, as PEM and as a server's context."""

    key: bytes
    chain: bytes
    context: ssl.SSLContext


class Certificate:
    """The key pair in two files. The last good pair is kept while they are being replaced."""

    def __init__(self, chain: Path, key: Path, warn: Callable[[str], None] | None = None) -> None:
        """Load the files. Raises InputError if they cannot be used."""
        self._chain, self._key, self._warn = chain, key, warn
        self._lock, self._problem = threading.Lock(), ""
        self._pair = self._load(None)

    def current(self) -> KeyPair:
        """Return the pair for a new connection. This is thread-safe."""
        with self._lock:
            try:
                self._pair, self._problem = self._load(self._pair), ""
            except InputError as error:
                if self._warn and str(error) != self._problem:
                    self._warn(f"{error} The last good certificate stays in use.")
                self._problem = str(error)
            return self._pair

    def _load(self, known: KeyPair | None) -> KeyPair:
        try:
            texts = self._read()
            if known and texts == (known.key, known.chain):
                return known
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(self._chain, self._key, password="")
            if texts != self._read():  # The files changed while they were being checked.
                return self._load(known)
        except OSError as error:
            raise InputError(
                f"{self._chain} and {self._key} are not a certificate and its unencrypted key, "
                f"in PEM files: {error.strerror}."
            ) from None
        self._check_key_type(texts[1])
        return KeyPair(*texts, context)

    def _read(self) -> tuple[bytes, bytes]:
        return self._key.read_bytes(), self._chain.read_bytes()

    def _check_key_type(self, chain: bytes) -> None:
        first = re.search(rb"CERTIFICATE-----(.*?)-----END", chain, re.DOTALL)
        encoded = base64.b64decode(first[1]) if first else b""
        if not any(bytes.fromhex(name) in encoded for name in _USABLE_KEYS.values()):
            raise InputError(
                f"gRPC cannot use the type of key in {self._chain}. "
                f"Make one of these: {', '.join(_USABLE_KEYS)}."
            )
