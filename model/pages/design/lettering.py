"""Text in any script, for ReportLab: its fonts, its direction, its shaping and its line breaks."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import groupby
from pathlib import Path
from typing import Any, Literal, NamedTuple

import matplotlib
import uharfbuzz
from bidi.algorithm import get_base_level, get_display
from reportlab import rl_config
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFError, TTFont, shapeStr
from reportlab.pdfgen.canvas import Canvas

from model.errors import BadInput

Align = Literal["left", "centre", "right"]

_NON_JOINER, _JOINER = "\u200c", "\u200d"
_RIGHT_TO_LEFT = "\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc"
_SOUTH_ASIAN = "\u0900-\u109f\u1780-\u17ff"  # Devanagari to Myanmar, and Khmer
_EAST_ASIAN = "\u3040-\u30ff\u3400-\u9fff"
# A word whose letters change shape with their neighbours, or any other character.
_PIECE = re.compile(
    f"(?P<backwards>[{_RIGHT_TO_LEFT}][{_RIGHT_TO_LEFT}{_NON_JOINER}]*)"
    f"|(?P<forwards>[{_SOUTH_ASIAN}][{_SOUTH_ASIAN}{_NON_JOINER}{_JOINER}]*)|."
)
_WORD = re.compile(f"(?:[{_EAST_ASIAN}][、。，？！：）」]*|[^ {_EAST_ASIAN}]+) *")
_UNWANTED_FACE = re.compile("bold|black|italic|oblique|light|thin|mono|serif", re.I)


class Style(NamedTuple):
    size: float  # of the font, in the canvas's units
    bold: bool = False
    grey: float = 0.1  # 0 is black

    @property
    def leading(self) -> float:
        return 1.35 * self.size


class _Run(NamedTuple):
    font: str
    text: str  # as ReportLab draws it, from left to right
    width: float  # at a size of 1


def is_right_to_left(text: str) -> bool:
    return bool(get_base_level(text))


def width_of(line: str, style: Style) -> float:
    return style.size * sum(run.width for run in _runs(line, style.bold))


def wrapped(text: str, style: Style, width: float) -> list[str]:
    """The text's lines. A word that is wider than a line is broken between its letters."""
    lines = []
    for paragraph in text.strip().splitlines():
        line, used = "", 0.0
        for word in _WORD.findall(" ".join(paragraph.split())):
            for piece in [word] if width_of(word.rstrip(), style) <= width else _letters(word):
                if line and used + width_of(piece.rstrip(), style) > width:
                    lines.append(line.rstrip())
                    line, used = "", 0.0
                line, used = line + piece, used + width_of(piece, style)
        lines.append(line.rstrip())
    return lines


def draw_line(canvas: Canvas, x: float, y: float, line: str, style: Style, align: Align) -> None:
    """Draw one line with the middle of its capitals at `y`."""
    x -= width_of(line, style) * {"left": 0, "centre": 0.5, "right": 1}[align]
    canvas.setFillGray(style.grey)
    # Conjuncts have no characters of their own, so the PDF is told what such a line says.
    says = f"/ActualText <feff{line.encode('utf-16-be').hex()}>"
    canvas.addLiteral(f"/Span <<{says if re.search(f'[{_SOUTH_ASIAN}]', line) else ''}>> BDC")
    for run in _runs(line, style.bold):
        drawn = canvas.beginText(x, y - 0.365 * style.size)
        drawn.setFont(run.font, style.size)
        drawn.textOut(run.text)
        canvas.drawText(drawn)
        x += run.width * style.size
    canvas.addLiteral("EMC")


def _letters(word: str) -> list[str]:
    """The word's letters, each with the marks that it carries."""
    letters: list[str] = []
    for character in word:
        if letters and unicodedata.category(character)[0] in "MZC":
            letters[-1] += character
        else:
            letters.append(character)
    return letters


@lru_cache(maxsize=4096)
def _runs(line: str, bold: bool) -> list[_Run]:
    runs = []
    for (font, is_shaped), pieces in groupby(_pieces(line, bold), key=lambda piece: piece[:2]):
        text = "".join(piece for *_, piece in pieces)
        if is_shaped:
            text = shapeStr(text, font, 1, force=True)
        if glyphs := getattr(text, "__shapeData__", None):
            runs.append(_Run(font, text, sum(glyph.x_advance for glyph in glyphs) / 1000))
        else:
            runs.append(_Run(font, text, pdfmetrics.stringWidth(text, font, 1)))
    return runs


def _pieces(line: str, bold: bool) -> Iterator[tuple[str, bool, str]]:
    """From left to right: each piece's font, whether it has to be shaped, and its text."""
    visible = "".join(
        character
        for character in unicodedata.normalize("NFC", line)
        if unicodedata.category(character) not in ("Cc", "Cf") or character in _NON_JOINER + _JOINER
    )
    if re.search(f"[{_RIGHT_TO_LEFT}]", visible):
        # The bidirectional algorithm drops a non-joiner, which Persian needs, but keeps a mark.
        visible = str(get_display(visible.replace(_NON_JOINER, "\u034f")))
        visible = visible.replace("\u034f", _NON_JOINER)
    for piece in _PIECE.finditer(visible):
        if not (font := _font_for(piece[0], bold)):
            raise BadInput(
                f"{line!r} cannot be printed, since no installed TrueType font has {piece[0]!r}. "
                "Install one: on Debian, fonts-noto-core has most scripts, and fonts-wqy-microhei "
                "has Chinese, Japanese and Korean.",
                code="missing_font",
            )
        # HarfBuzz takes a word in the order in which it is read, and turns it round itself.
        text = "".join(reversed(_letters(piece[0]))) if piece["backwards"] else piece[0]
        yield font, bool(piece.lastgroup), text


def _font_for(text: str, bold: bool) -> str | None:
    """The registered name of the first font that has all the text's characters."""
    needed = [ord(character) for character in text if character not in _NON_JOINER + _JOINER]
    for path in _font_files(bold):
        if all(each in _characters(path) for each in needed) and (name := _registered(path)):
            return name
    return None


def _font_files(bold: bool) -> Iterator[Path]:
    """DejaVu Sans, which has the scripts of Europe and the Middle East, then this computer's."""
    name = "DejaVuSans-Bold.ttf" if bold else "DejaVuSans.ttf"
    yield Path(matplotlib.get_data_path(), "fonts", "ttf", name)
    yield from _installed_fonts(tuple(rl_config.TTFSearchPath))


@cache
def _installed_fonts(folders: tuple[str, ...]) -> list[Path]:
    found = {path for folder in folders for path in Path(folder).rglob("*.[tT][tT][fFcC]")}
    return sorted(found, key=lambda path: (len(_UNWANTED_FACE.findall(path.name)), path.name))


@cache
def _characters(path: Path) -> Any:
    try:
        return uharfbuzz.Face(uharfbuzz.Blob.from_file_path(path)).unicodes
    except uharfbuzz.HarfBuzzError:  # a dead link, or a file that may not be read
        return ()


@cache
def _registered(path: Path) -> str | None:
    try:
        pdfmetrics.registerFont(TTFont(str(path), str(path)))
    except TTFError:  # it has no TrueType outlines, or may not be embedded
        return None
    return str(path)
