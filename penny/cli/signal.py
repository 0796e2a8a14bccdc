"""`penny signal`: setting up the bridge. It needs no running Penny."""

import asyncio
import base64
import io
from contextlib import aclosing
from pathlib import Path

import segno
from PIL import Image, ImageDraw, ImageOps

from channels.signal.bridge import Bridge
from core.environment import read_environment
from core.errors import ChannelError, InputError, SettingsError, TooLargeError
from core.markup import printable
from core.settings import Settings

NAME = "Penny"
MAX_AVATAR_PIXELS = 80_000_000
_SIDE = 512
_SCAN_SECONDS = 120
_LOOK_SECONDS = 2
_BLACK_ON_WHITE = "\x1b[30;107m{}\x1b[0m"


def link() -> None:
    asyncio.run(_link(Settings.load(read_environment())))


def avatar(file: Path | None) -> None:
    settings = Settings.load(read_environment())
    if not settings.signal_number:
        raise SettingsError("SIGNAL_NUMBER is not set. Set it to her number; `penny signal link` tells it.")
    if not settings.signal_owner or settings.signal_number in settings.signal_owner:
        raise InputError(
            f"{settings.signal_number} is your own number, so this would replace your name and picture for everyone. "
            "If it is hers, set SIGNAL_OWNER to yours."
        )
    asyncio.run(_set_avatar(settings, _read_picture(file) if file else _coin()))
    print(f"{settings.signal_number} now has that picture, and the name {NAME}.")


async def _link(settings: Settings) -> None:
    async with aclosing(Bridge(settings)) as bridge:
        await bridge.pushes()  # Says so if something else has that port.
        before = await bridge.accounts()
        print(_drawn(await bridge.link(NAME)))
        print("On the phone, open Signal > Settings > Linked devices, and scan this.", flush=True)
        if before:
            print(printable(f"The bridge already has {', '.join(before)}. To link that again, scan and press Ctrl-C."))
        for _ in range(_SCAN_SECONDS // _LOOK_SECONDS):
            if new := [number for number in await bridge.accounts() if number not in before]:
                print(_next_steps(printable(new[0]), settings))
                return
            await asyncio.sleep(_LOOK_SECONDS)
    raise ChannelError("No new account was linked, and the code has expired. Run `penny signal link` for another.")


def _drawn(uri: str) -> str:
    """Two rows to a line, in set colours, since a phone may not read a code that a dark theme has inverted."""
    rows = [list(row) for row in segno.make_qr(uri, error="L").matrix_iter(border=3)]
    pairs = zip(rows[::2], [*rows[1::2], rows[-1]], strict=True)
    lines = ("".join(" ▀▄█"[top + 2 * low] for top, low in zip(*pair, strict=True)) for pair in pairs)
    return "\n".join(map(_BLACK_ON_WHITE.format, lines))


def _next_steps(number: str, settings: Settings) -> str:
    return (
        f"Linked. Put this in {settings.penny_home / '.env'}, and start her again:\n\n  SIGNAL_NUMBER={number}\n\n"
        "If that is your own number, write to her in Note to Self. If it is hers, also set SIGNAL_OWNER to yours."
    )


def _read_picture(file: Path) -> Image.Image:
    """Its middle as a square, on a new canvas, so that where a photo was taken is left behind."""
    too_large = TooLargeError(f"{file} has over {MAX_AVATAR_PIXELS // 10**6} million pixels. Give a smaller picture.")
    try:
        with Image.open(file.expanduser(), formats=("PNG", "JPEG", "WEBP", "GIF")) as opened:
            if opened.width * opened.height > MAX_AVATAR_PIXELS:
                raise too_large
            square = ImageOps.fit(ImageOps.exif_transpose(opened).convert("RGBA"), (_SIDE, _SIDE))
    except Image.DecompressionBombError:
        raise too_large from None
    except (OSError, SyntaxError, ValueError) as error:
        cause = getattr(error, "strerror", None) or "it is no picture, or a damaged one"
        raise InputError(f"Cannot read {file}: {cause}. Give a PNG, JPEG, WebP or GIF.") from error
    canvas = Image.new("RGB", square.size, "white")
    canvas.paste(square, mask=square)
    return canvas


def _coin() -> Image.Image:
    coin, middle = Image.new("RGB", (_SIDE, _SIDE), "#b4643c"), (_SIDE / 2, _SIDE / 2)
    draw = ImageDraw.Draw(coin)
    draw.circle(middle, _SIDE * 0.43, outline="#f6dcc4", width=_SIDE // 50)
    draw.text(middle, NAME[0], fill="#f6dcc4", anchor="mm", font_size=_SIDE * 0.55)
    return coin


async def _set_avatar(settings: Settings, picture: Image.Image) -> None:
    picture.save(png := io.BytesIO(), "PNG")
    async with aclosing(Bridge(settings)) as bridge:
        await bridge.pushes()
        await bridge.check_account()
        await bridge.set_profile(NAME, base64.b64encode(png.getvalue()).decode())
