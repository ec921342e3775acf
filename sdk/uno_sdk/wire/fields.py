"""Protobuf's wire format, for the few messages that are too common to go through its objects."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final, final

if TYPE_CHECKING:
    from mypy_extensions import i64

_VARINT: Final = 0
_FIXED_64: Final = 1
_DELIMITED: Final = 2

WORD_CODES: Final = 1024
_ONE_BYTE: Final[list[bytes]] = [bytes([byte]) for byte in range(256)]


def tag(field: int, delimited: bool) -> i64:
    return field * 8 + (_DELIMITED if delimited else _VARINT)


def varint(number: i64) -> bytes:
    encoded = b""
    while number >= 128:
        encoded += _ONE_BYTE[number & 127 | 128]
        number >>= 7
    return encoded + _ONE_BYTE[number]


def word_code(data: bytes, start: i64, end: i64) -> i64:
    """A number below `WORD_CODES` that tells every card apart, and every action."""
    code: i64 = 0
    while start < end:
        byte: i64 = data[start]
        code = (code * 31 + byte) & (WORD_CODES - 1)
        start += 1
    return code


@final
class Fields:
    """Steps through the fields of one message, which must be well formed."""

    def __init__(self, data: bytes, start: i64 = 0, end: i64 = -1) -> None:
        self._data = data
        self.place: i64 = start
        self._end: i64 = len(data) if end < 0 else end
        self.number: i64 = 0
        self.value: i64 = 0
        """The field's value if it is a number, and otherwise its length."""

    def step(self) -> bool:
        if self.place >= self._end:
            return False
        key = self._varint()
        self.number = key >> 3
        kind = key & 7
        if kind == _VARINT:
            self.value = self._varint()
        else:
            self.value = self._varint() if kind == _DELIMITED else 8 if kind == _FIXED_64 else 4
            self.place += self.value
        return True

    def content(self) -> bytes:
        return self._data[int(self.place - self.value) : int(self.place)]

    def word(self) -> i64:
        """The content's `word_code`, with no copy made."""
        return word_code(self._data, self.place - self.value, self.place)

    def inner(self) -> Fields:
        """The fields of the message that this field holds, with no copy made."""
        return Fields(self._data, self.place - self.value, self.place)

    def find(self, number: i64) -> i64:
        """The value of the next field with this number, or 0."""
        while self.step():
            if self.number == number:
                return self.value
        return 0

    def _varint(self) -> i64:
        value: i64 = 0
        shift: i64 = 0
        while True:
            byte: i64 = self._data[self.place]
            self.place += 1
            value |= (byte & 127) << shift
            if byte < 128:
                return value
            shift += 7
