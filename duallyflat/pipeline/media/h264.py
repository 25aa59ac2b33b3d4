"""Reads and changes the few fields of H.264 that matter when frames of several encoders are put together.

A frame is a list of NAL units. The names and the clause numbers are those of ITU-T H.264.
"""

import re

_SLICE, _IDR_SLICE, _SEQUENCE_PARAMETERS = 1, 5, 7
_HIGH_PROFILE = 100


def units_of_stream(data: bytes) -> list[bytes]:
    """An encoder puts a start code in front of each unit."""
    return [unit.rstrip(b"\0") for unit in data.split(b"\0\0\1")[1:]]


def units_of_file(data: bytes) -> list[bytes]:
    """A file puts each unit's length in front of it."""
    units, start = [], 0
    while start < len(data):
        stop = start + 4 + int.from_bytes(data[start : start + 4])
        units.append(data[start + 4 : stop])
        start = stop
    return units


def for_file(units: list[bytes]) -> bytes:
    return b"".join(len(unit).to_bytes(4) + unit for unit in units)


def frame_num_bits(header: bytes) -> int:
    """From the extradata of an encoder, or of a file, which starts with its version, 1 (7.3.2.1.1)."""
    units = [header[8:]] if header[0] == 1 else units_of_stream(header)
    bits = _Bits(next(unit for unit in units if _type(unit) == _SEQUENCE_PARAMETERS))
    profile = bits.fixed(8)
    bits.fixed(16)  # constraints and level
    bits.golomb()  # seq_parameter_set_id
    if profile >= _HIGH_PROFILE:
        for _ in range(3):  # the chroma format and two bit depths
            bits.golomb()
        bits.fixed(2)  # flags for lossless coding and for scaling matrices, which we never ask for
    return bits.golomb() + 4


def frame_num(units: list[bytes], width: int) -> int:
    return _at_frame_num(next(unit for unit in units if _type(unit) in (_SLICE, _IDR_SLICE))).fixed(width)


def with_frame_num(frame: bytes, width: int, number: int) -> bytes:
    """For an encoder's frame that is one slice."""
    (unit,) = units_of_stream(frame)
    bits = _at_frame_num(unit)
    start, _ = bits.place, bits.fixed(width)
    return b"\0\0\0\1" + bits.with_code(start, f"{number:0{width}b}")


class KeyFrames:
    """Gives each key frame of a file another `idr_pic_id` than the one before it (7.4.3).

    Each encoder starts from the same id, and a decoder may take two frames with one id for a single frame.
    """

    def __init__(self, header: bytes) -> None:
        self._width, self._last = frame_num_bits(header), -1

    def distinct(self, frame: bytes) -> bytes:
        units, before = units_of_file(frame), self._last
        for index, unit in enumerate(units):
            if _type(unit) == _IDR_SLICE:
                bits = _at_frame_num(unit)
                bits.fixed(self._width)
                start, self._last = bits.place, bits.golomb()
                if self._last == before:
                    # A code that is a whole byte longer or shorter leaves the rest of the slice aligned.
                    self._last = (before + 1) * 16 - 1 if before < 15 else (before + 1) // 16 - 1
                    units[index] = bits.with_golomb(start, self._last)
        return for_file(units)


class _Bits:
    """Reads the start of a unit, after its first byte."""

    def __init__(self, unit: bytes) -> None:
        plain = unit.replace(b"\0\0\3", b"\0\0")  # 7.4.1
        self._head, self._rest = "".join(f"{byte:08b}" for byte in plain[:16]), plain[16:]
        self.place = 8

    def fixed(self, width: int) -> int:
        self.place += width
        return int(self._head[self.place - width : self.place], 2)

    def golomb(self) -> int:
        """An unsigned Exp-Golomb code (9.1)."""
        zeros = self._head.index("1", self.place) - self.place
        return self.fixed(2 * zeros + 1) - 1

    def with_golomb(self, start: int, value: int) -> bytes:
        """The unit with this value in place of the bits that were read since `start`."""
        code = f"{value + 1:b}"
        return self.with_code(start, "0" * (len(code) - 1) + code)

    def with_code(self, start: int, code: str) -> bytes:
        head = self._head[:start] + code + self._head[self.place :]
        plain = int(head, 2).to_bytes(len(head) // 8) + self._rest
        return re.sub(b"\0\0(?=[\0-\3])", b"\0\0\3", plain)


def _type(unit: bytes) -> int:
    return unit[0] & 31


def _at_frame_num(unit: bytes) -> _Bits:
    bits = _Bits(unit)
    for _ in range(3):  # first_mb_in_slice, slice_type and pic_parameter_set_id (7.3.3)
        bits.golomb()
    return bits
