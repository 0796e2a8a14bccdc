"""Pictures, speech and video."""

import asyncio
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from core.errors import InputError
from core.messages import Status
from nodes.verbs.produce.arguments import Options, ProduceArguments
from nodes.verbs.produce.earlier import last_answer, paragraphs, words_of
from nodes.verbs.produce.job import Job, Product, quoted, within
from nodes.verbs.produce.storyboard import from_words, planned
from nodes.verbs.verb import Request
from tools.making import ffmpeg
from tools.making.drawing import FORMATS, Easel
from tools.making.speech import Speaker

MAX_DRAWING_CHARS = 4000
MAX_SPOKEN_CHARS = 20_000
MAX_VIDEO_CHARS = 6000


async def drawing(request: Request, asked: ProduceArguments, options: Options) -> Job:
    settings = request.services.settings
    easel, style = Easel(settings, request.services.web), request.guidance.take_for_picture()
    prompt = settings.redact(within(MAX_DRAWING_CHARS, asked.prompt, "A picture's description") + style)
    width, _, height = (options.size or "").partition("x")

    async def make(path: Path) -> Product:
        _announcer(request)("Drawing…")
        return Product(await easel.draw(prompt, (int(width), int(height)) if height else None, path.suffix.lower()))

    return Job(f"Ask {easel.model} at {easel.host} to draw {quoted(prompt)}", prompt, tuple(FORMATS), make)


async def speaking(request: Request, asked: ProduceArguments, options: Options) -> Job:
    words = within(MAX_SPOKEN_CHARS, await _words(request, asked, options), "A text to read aloud")
    if not (spoken := "\n".join(await asyncio.to_thread(paragraphs, words))):
        raise InputError("There are no words in that to read aloud.")
    speaker = Speaker(request.services.settings, request.services.memory.ledger)
    if Path(asked.output_path or "").suffix.lower() in ffmpeg.SOUND_CODECS:
        ffmpeg.require_ffmpeg()

    async def make(path: Path) -> Product:
        with TemporaryDirectory(prefix="penny-") as folder:
            [sound] = await speaker.speak([spoken], Path(folder), _announcer(request))
            return Product(await asyncio.to_thread((await ffmpeg.encode(sound, path.suffix.lower())).read_bytes))

    suffixes = (*ffmpeg.SOUND_CODECS, ".wav") if ffmpeg.has_ffmpeg() else (".wav",)
    return Job(f"Read aloud {quoted(spoken)}", spoken, suffixes, make)


async def filming(request: Request, asked: ProduceArguments, options: Options) -> Job:
    words = within(MAX_VIDEO_CHARS, await _words(request, asked, options), "A video's text")
    if not (plain := paragraphs(words)):
        raise InputError("There are no words in that to make a video of.")
    speaker, announce = Speaker(request.services.settings, request.services.memory.ledger), _announcer(request)
    ffmpeg.require_ffmpeg()

    async def make(path: Path) -> Product:
        from tools.making.slides import Card, draw_slides

        announce("Planning the slides…")
        board, remarks = (from_words(words), ()) if options.verbatim else await planned(request, words, options.slides)
        cards = [Card(slide.heading, slide.points) for slide in board.slides]
        with TemporaryDirectory(prefix="penny-") as folder:
            sounds = await speaker.speak([slide.narration for slide in board.slides], Path(folder), announce)
            announce("Putting the video together…")
            frames = await asyncio.to_thread(draw_slides, cards, board.title, Path(folder))
            return Product(await asyncio.to_thread((await ffmpeg.film(frames, sounds)).read_bytes), remarks)

    return Job(f"Make a narrated slide video from {quoted(words)}", plain[0], (".mp4",), make)


async def _words(request: Request, asked: ProduceArguments, options: Options) -> str:
    return await words_of(await last_answer(request)) if options.verbatim == "last-answer" else asked.prompt


def _announcer(request: Request) -> Callable[[str], None]:
    return lambda text: request.emit(Status(text=text, stage="thinking"))
