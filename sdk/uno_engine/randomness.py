"""The engine's random number generators, which give the same numbers compiled or not.

Stored runs are verified by dealing them again, so `SecretStream` must never change its output.
"""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Any, Final, final

if TYPE_CHECKING:
    from mypy_extensions import i64

_LOW_31: Final = (1 << 31) - 1
_LOW_32: Final = (1 << 32) - 1
_MULTIPLIER: Final = 2083801278
"""The multiplier m, for which m × 2**32 − 1 is a safe prime. The period is about 2**62."""


class Randomness:
    """The source of a round's shuffles."""

    def below(self, limit: i64) -> i64:
        """Return a uniform integer in `range(limit)`, where `limit` is at most 256."""
        raise NotImplementedError

    def copy(self) -> Randomness:
        """Return a source that will give the same numbers as this one."""
        raise NotImplementedError


def _hashlib() -> Any:
    import hashlib  # It loads OpenSSL, which would slow the start of every bot.

    return hashlib


def _scramble(bits: i64) -> i64:
    bits = (bits ^ bits >> 16) * 0x45D9F3B & _LOW_32
    bits = (bits ^ bits >> 16) * 0x45D9F3B & _LOW_32
    return bits ^ bits >> 16


@final
class FastRandom(Randomness):
    """A multiply-with-carry generator, for look-ahead only: one hand could reveal its state.

    No product here reaches 2**63, where compiled integers would wrap and Python's would not.
    """

    def __init__(self, state: i64 = 1) -> None:
        self._state: i64 = state

    def below(self, limit: i64) -> i64:
        self._state = _MULTIPLIER * (self._state & _LOW_32) + (self._state >> 32)
        return (self._state & _LOW_32) * limit >> 32

    def copy(self) -> FastRandom:
        return FastRandom(self._state)

    def __reduce__(self) -> tuple[object, ...]:
        return FastRandom, (self._state,)


def seeded(seed: int | None, stream: i64 = 0) -> FastRandom:
    """Return a fast generator for any integer seed, or an unpredictable one for None.

    One seed gives unrelated numbers for each `stream`.
    """
    if seed is None or not 0 <= seed < 1 << 62:
        source = os.urandom(16) if seed is None else hex(seed).encode()
        seed = int.from_bytes(_hashlib().sha256(source).digest()[:8], "big") >> 2
    bits: i64 = seed
    low = _scramble((bits & _LOW_32) ^ 0x9E3779B9)
    carry = _scramble(bits >> 32 ^ low ^ stream << 30)
    return FastRandom(((carry & _LOW_31 >> 1) + 1) << 32 | _scramble(low ^ carry >> 7))


@final
class SecretStream(Randomness):
    """The generator for real deals. It is SHAKE-256 of a key, so it cannot be predicted."""

    def __init__(self, key: bytes, used: i64 = 0) -> None:
        self._key = key
        self._used: i64 = used
        self._bytes = b""

    def below(self, limit: i64) -> i64:
        unbiased = 256 - 256 % limit
        while True:
            if self._used >= len(self._bytes):
                self._bytes = _hashlib().shake_256(self._key).digest(2 * self._used + 136)
            byte: i64 = self._bytes[self._used]
            self._used += 1
            if byte < unbiased:
                return byte % limit

    def copy(self) -> SecretStream:
        return SecretStream(self._key, self._used)

    def __reduce__(self) -> tuple[object, ...]:
        return SecretStream, (self._key, self._used)
