"""Draws slides, in the colours of the web app."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

WIDTH, HEIGHT = 1280, 720

_PAPER, _INK, _MUTED, _ACCENT, _LINE = "#faf7f2", "#26211c", "#6a6157", "#a3481f", "#e4ddd2"
_SERIF = ("NotoSerif-Bold.ttf", "Georgia Bold.ttf", "georgiab.ttf", "DejaVuSerif-Bold.ttf")
_SANS = ("Inter-Regular.otf", "NotoSans-Regular.ttf", "HelveticaNeue.ttc", "segoeui.ttf", "DejaVuSans.ttf")
_MARGIN, _TOP, _FOOT, _INDENT = 120, 100, 620, 40
_LEADING = 1.3

_Font = ImageFont.FreeTypeFont | ImageFont.ImageFont


@dataclass(frozen=True)
class Card:
    heading: str
    points: Sequence[str] = ()


def draw_slides(cards: Sequence[Card], title: str, folder: Path) -> list[Path]:
    """A PNG in `folder` for each card. It blocks, so it runs in a thread."""
    paths = []
    for number, card in enumerate(cards):
        image = Image.new("RGB", (WIDTH, HEIGHT), _PAPER)
        pen = ImageDraw.Draw(image)
        _write(pen, card)
        if card.heading != title:
            _footer(pen, title, number + 1, len(cards))
        paths.append(folder / f"{number}.png")
        image.save(paths[-1], compress_level=1)
    return paths


def _write(pen: ImageDraw.ImageDraw, card: Card) -> None:
    """The type shrinks until all of it fits. A heading by itself is larger, and sits in the middle."""
    width = WIDTH - 2 * _MARGIN
    for small in range(36, 13, -2):
        large = round(small * (1.5 if card.points else 2))
        serif, sans = _font(_SERIF, large), _font(_SANS, small)
        heading = _wrapped(card.heading, serif, width)
        points = [_wrapped(point, sans, width - _INDENT) for point in card.points]
        height = 34 + _LEADING * (large * len(heading) + sum(small * (len(lines) + 0.5) for lines in points))
        if height + small <= _FOOT - _TOP:
            break
    y = _TOP if card.points else (HEIGHT - height) / 2 - 20
    pen.rounded_rectangle((_MARGIN, y, _MARGIN + 72, y + 7), 4, _ACCENT)
    y += 34
    for line in heading:
        pen.text((_MARGIN, y), line, _INK, serif)
        y += large * _LEADING
    y += small
    for lines in points:
        pen.rounded_rectangle((_MARGIN + 2, y + small * 0.6 - 4, _MARGIN + 12, y + small * 0.6 + 6), 2, _ACCENT)
        for line in lines:
            pen.text((_MARGIN + _INDENT, y), line, _INK, sans)
            y += small * _LEADING
        y += small * _LEADING / 2


def _footer(pen: ImageDraw.ImageDraw, title: str, number: int, of: int) -> None:
    font, right = _font(_SANS, 20), WIDTH - _MARGIN
    first, *rest = _wrapped(title, font, WIDTH * 2 // 3)
    pen.line((_MARGIN, _FOOT + 12, right, _FOOT + 12), _LINE, 2)
    pen.text((_MARGIN, _FOOT + 30), first + "…" * bool(rest), _MUTED, font)
    pen.text((right, _FOOT + 30), f"{number} / {of}", _MUTED, font, anchor="ra")


def _wrapped(text: str, font: _Font, width: int) -> list[str]:
    """Broken at spaces, and within a word that is wider than a line."""
    lines = [""]
    for letter in text:
        if font.getlength(lines[-1] + letter) > width and letter != " ":
            kept, space, carried = lines[-1].rpartition(" ")
            lines[-1:] = [kept, carried] if space else [carried, ""]
        lines[-1] += letter
    return lines


def _font(names: Sequence[str], size: int) -> _Font:
    for name in names:
        with suppress(OSError):
            return ImageFont.truetype(name, size)
    return ImageFont.load_default(size)
