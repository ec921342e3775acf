"""The secret tokens that identify bots. Only their hashes are stored."""

from __future__ import annotations

import hashlib
import hmac
import secrets
from collections.abc import Sequence
from typing import Generic, TypeVar

from msgspec.structs import replace

from arena.bots.spec import BotSpec

T = TypeVar("T")


def new_token() -> str:
    return secrets.token_hex(16)


def token_hash(token: str) -> str:
    """Hash a token. A plain hash is enough, since a token is 128 random bits."""
    return hashlib.sha256(token.encode()).hexdigest()


def with_tokens(bots: Sequence[BotSpec]) -> tuple[list[BotSpec], dict[str, str]]:
    """Return the bots with a new token's hash on each remote one, and the tokens by name."""
    tokens = {bot.name: new_token() for bot in bots if bot.remote}
    return [
        replace(b, token_hash=token_hash(tokens[b.name])) if b.remote else b for b in bots
    ], tokens


class TokenBook(Generic[T]):
    """A map from the hashes of tokens to their holders. A token may be valid for one use only."""

    def __init__(self) -> None:
        self._holders: dict[str, tuple[T, bool]] = {}

    def add(self, hashed: str, holder: T, *, once: bool) -> None:
        self._holders[hashed] = (holder, once)

    def revoke(self, hashed: str) -> None:
        self._holders.pop(hashed, None)

    def redeem(self, token: str) -> T | None:
        """Return the token's holder, or None. Every known hash is compared, in constant time."""
        hashed = token_hash(token)
        if not any([hmac.compare_digest(known, hashed) for known in self._holders]):
            return None
        holder, once = self._holders[hashed]
        if once:
            self.revoke(hashed)
        return holder
