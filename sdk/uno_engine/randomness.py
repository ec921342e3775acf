"""This module has the engine's sources of chance. Compiling does not change their numbers.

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
"""Times 2**32, less 1, this is a safe prime, which gives a period of about 2**62."""


class Randomness:
    """A `Randomness` is the source of a round's shuffles."""

    def below(self, limit: i64) -> i64:
        """A uniform number from 0 up to, but not including, `limit` (at most 256)."""
        raise NotImplementedError

    def copy(self) -> Randomness:
        """A source that will give the same numbers as this one."""
        raise NotImplementedError


def _hashlib() -> Any:
    import hashlib  # Only now: it loads OpenSSL, which few bots need and all would wait for.

    return hashlib


def _scramble(bits: i64) -> i64:
    bits = (bits ^ bits >> 16) * 0x45D9F3B & _LOW_32
    bits = (bits ^ bits >> 16) * 0x45D9F3B & _LOW_32
    return bits ^ bits >> 16


@final
class FastRandom(Randomness):
    """This multiply-with-carry generator is for look-ahead. One hand could give its state away.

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
    """A fast generator for any integer, or an unpredictable one for None.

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
    """This generator, for real deals, is SHAKE-256 of a key, so its output cannot be predicted."""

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
