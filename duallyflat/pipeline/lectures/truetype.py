"""Redraws a font's PostScript outlines as TrueType, the only kind that matplotlib embeds soundly."""

from pathlib import Path

from fontTools.fontBuilder import FontBuilder
from fontTools.pens.cu2quPen import Cu2QuPen
from fontTools.pens.ttGlyphPen import TTGlyphPen
from fontTools.subset import Options, Subsetter
from fontTools.ttLib import TTFont


def convert(source: Path, text: str, target: Path) -> None:
    """Only the glyphs that the text needs, since a font for Chinese has tens of thousands."""
    font = TTFont(source, recalcTimestamp=False)
    cutter = Subsetter(Options(layout_features=["*"], name_IDs=["*"]))
    cutter.populate(text=text + ".")  # text is measured between full stops
    cutter.subset(font)
    glyphs = {}
    for name, outline in font.getGlyphSet().items():
        pen = TTGlyphPen(None)
        outline.draw(Cu2QuPen(pen, font["head"].unitsPerEm / 2000, reverse_direction=True))
        glyphs[name] = pen.glyph()
    for table in {"CFF ", "CFF2", "VORG", "maxp"} & set(font.keys()):
        del font[table]
    font.sfntVersion = "\0\1\0\0"
    builder = FontBuilder(font=font)
    builder.isTTF = True
    builder.setupMaxp()
    builder.setupGlyf(glyphs)
    builder.setupHorizontalMetrics({name: (font["hmtx"][name][0], glyphs[name].xMin) for name in glyphs})
    builder.setupPost()
    font.save(target)
