"""A reader of protobuf's wire format, for messages too common to go through its objects."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final, final

if TYPE_CHECKING:
    from mypy_extensions import i64

VARINT: Final = 0
FIXED_64: Final = 1
DELIMITED: Final = 2
_GROUP_START: Final = 3
_GROUP_END: Final = 4
_FIXED_32: Final = 5

WORD_CODES: Final = 1024
_LOW_32: Final = (1 << 32) - 1
_LAST_BYTE: Final[list[bytes]] = [bytes([low]) for low in range(128)]
_EARLIER_BYTE: Final[list[bytes]] = [bytes([low + 128]) for low in range(128)]


def tag(field: int, kind: int) -> i64:
    return field * 8 + kind


def varint(number: int) -> bytes:
    if number < 128:
        return _LAST_BYTE[number]
    return _EARLIER_BYTE[number & 127] + varint(number >> 7)


def word_code(data: bytes, start: i64, end: i64) -> i64:
    """Return a hash below `WORD_CODES` that differs for every card, and for every action."""
    code: i64 = 0
    while start < end:
        byte: i64 = data[start]
        code = (code * 31 + byte) & (WORD_CODES - 1)
        start += 1
    return code


@final
class Fields:
    """A cursor over the fields of one message. It raises ValueError if the message is malformed.

    A field is identified by its whole `tag`, so a known number with another wire type is unknown.
    """

    def __init__(self, data: bytes, start: i64 = 0, end: i64 = -1) -> None:
        self._data = data
        self.place: i64 = start
        self._end: i64 = len(data) if end < 0 else end
        self.tag: i64 = 0
        self._value: i64 = 0
        """The low 63 bits of a varint field, or the length of any other field."""
        self._top_bit = False

    def step(self) -> bool:
        if self.place >= self._end:
            return False
        self.tag = self._varint()
        kind = self.tag & 7
        if kind == DELIMITED:
            self._skip(self._varint())
        elif kind == VARINT:
            self._value = self._varint()
        elif kind == FIXED_64 or kind == _FIXED_32:
            self._skip(8 if kind == FIXED_64 else 4)
        elif kind == _GROUP_START:
            self._skip_group()
        elif kind != _GROUP_END:
            raise ValueError("a field has no known wire type")
        return True

    def uint32(self) -> i64:
        return self._value & _LOW_32

    def uint64(self) -> int:
        value: int = self._value
        return value + (1 << 63) if self._top_bit else value

    def sint32(self) -> i64:
        return self.uint32() >> 1 ^ -(self._value & 1)

    def content(self) -> bytes:
        return self._data[int(self.place - self._value) : int(self.place)]

    def word(self) -> i64:
        """Return the `word_code` of this field's content, without copying it."""
        return word_code(self._data, self.place - self._value, self.place)

    def holds(self, text: bytes) -> bool:
        """Return whether this field's content is `text`, without copying it."""
        if len(text) != self._value:
            return False
        start = self.place - self._value
        step: i64 = 0
        while step < self._value:
            if text[step] != self._data[start + step]:
                return False
            step += 1
        return True

    def inner(self) -> Fields:
        """Return the fields of the message that this field holds, without copying it."""
        return Fields(self._data, self.place - self._value, self.place)

    def add_uint32s(self, numbers: list[int]) -> None:
        """Add this part of a repeated field, which may or may not be packed."""
        if self.tag & 7 == VARINT:
            numbers.append(self.uint32())
        elif self.tag & 7 == DELIMITED:
            packed = self.inner()
            while packed.place < self.place:
                numbers.append(packed._varint() & _LOW_32)

    def _skip(self, size: i64) -> None:
        if size > self._end - self.place:
            raise ValueError("a field is cut short")
        self._value = size
        self.place += size

    def _skip_group(self) -> None:
        opening = self.tag
        while self.tag != opening + 1:
            if not self.step():
                raise ValueError("a group is cut short")
        self.tag = opening

    def _varint(self) -> i64:
        value: i64 = 0
        shift: i64 = 0
        self._top_bit = False
        while self.place < self._end:
            byte: i64 = self._data[self.place]
            self.place += 1
            if shift == 63:  # The 64th bit does not fit in a compiled integer.
                self._top_bit = byte & 1 != 0
                return value
            value |= (byte & 127) << shift
            if byte < 128:
                return value
            shift += 7
        raise ValueError("a number is cut short")
