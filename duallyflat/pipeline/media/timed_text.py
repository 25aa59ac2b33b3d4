"""Subtitles as a track of an MP4 or a MOV, and the codes that those files have for languages."""

import mmap
from collections import deque
from collections.abc import Iterable
from fractions import Fraction
from pathlib import Path
from typing import Any

import av

_TICK = Fraction(1, 1000)
# The encoder describes the track from a header in the ASS format.
_STYLE = b"""[V4+ Styles]
Format: Name, Fontname, Fontsize, PrimaryColour, BackColour, Alignment
Style: Default,Sans-Serif,18,&H00FFFFFF,&HFF000000,2
"""
_CODES = """
af=afr am=amh ar=ara az=aze be=bel bg=bul bn=ben bs=bos ca=cat cs=ces cy=cym da=dan de=deu el=ell en=eng
eo=epo es=spa et=est eu=eus fa=fas fi=fin fr=fra ga=gle gl=glg gu=guj he=heb hi=hin hr=hrv hu=hun hy=hye
id=ind is=isl it=ita ja=jpn ka=kat kk=kaz km=khm kn=kan ko=kor ku=kur la=lat lb=ltz lt=lit lv=lav mk=mkd
ml=mal mn=mon mr=mar ms=msa mt=mlt my=mya nb=nob ne=nep nl=nld nn=nno no=nor pa=pan pl=pol pt=por ro=ron
ru=rus si=sin sk=slk sl=slv sq=sqi sr=srp sv=swe sw=swa ta=tam te=tel th=tha tl=tgl tr=tur uk=ukr ur=urd
uz=uzb vi=vie yo=yor zh=zho zu=zul
"""


def language_code(tag: str) -> str:
    """A BCP 47 tag as in ISO 639-2. One that we do not know is "undetermined"."""
    name = tag.partition("-")[0]
    return name if len(name) == 3 else dict(each.split("=") for each in _CODES.split()).get(name, "und")


class TextTrack:
    """Writes cues in step with the picture. A track shows one at a time, so the next cuts one short."""

    def __init__(self, output: Any, cues: Iterable[tuple[float, float, str]]) -> None:
        self._output, self.is_written = output, False
        self._coming = deque(
            sorted((round(start / _TICK), round(end / _TICK), text) for start, end, text in cues)
        )
        if self._coming:
            self._stream = output.add_stream("mov_text")
            self._stream.time_base = self._stream.codec_context.time_base = _TICK
            self._stream.codec_context.subtitle_header = _STYLE

    def write_until(self, seconds: Fraction) -> None:
        while self._coming and self._coming[0][0] * _TICK < seconds:
            start, end, text = self._coming.popleft()
            if (end := min(end, self._coming[0][0]) if self._coming else end) > start:
                packet = av.Packet(len(text.encode()).to_bytes(2) + text.encode())
                packet.stream, packet.time_base, packet.is_keyframe = self._stream, _TICK, True
                packet.pts, packet.dts, packet.duration = start, start, end - start
                self._output.mux(packet)
                self.is_written = True


def switch_off(movie: Path) -> None:
    """FFmpeg always enables a file's first subtitles, and a player would then show them over our captions."""
    with movie.open("r+b") as file, mmap.mmap(file.fileno(), 0) as content:
        header = content.rfind(b"tkhd", 0, content.find(b"SubtitleHandler"))  # the index is at the front
        content[header + 7] &= ~1
