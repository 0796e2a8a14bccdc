"""Draws replies, and a turn's progress. Where output is no terminal, it writes plain lines."""

from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from typing import Any
from urllib.parse import quote, urlsplit

from rich.console import Console, Group, RenderableType
from rich.live import Live
from rich.markdown import Markdown
from rich.panel import Panel
from rich.spinner import Spinner
from rich.style import Style
from rich.text import Text
from rich.theme import Theme

from core.markup import printable
from core.messages import Answer, Done, Draft, Event, Message, Replied, Source, Status
from core.text import shorten

ACCENT = "cyan"
_MAX_WIDTH = 100
_DRAFT_LINES = 12
_JUST_NOW = timedelta(minutes=2)
_THEME = Theme({"markdown.block_quote": "none", "markdown.code": ACCENT, "markdown.item.bullet": ACCENT})


class Screen:
    def __init__(self, **console: Any) -> None:
        self.console = Console(highlight=False, theme=_THEME, emoji=False, markup=False, **console)
        self._live: Live | None = None

    def note(self, text: str, *, passing: bool = False) -> None:
        """A passing note is overwritten by the next line."""
        if self.console.is_terminal or not passing:
            self.console.print(printable(text), style="dim", end="\r" if passing else "\n", soft_wrap=True)

    def show(self, answer: Answer | Message) -> None:
        text = printable(answer.text)
        if self.console.is_terminal:
            # Targets are written out, so that a link's label cannot hide where it leads.
            self.console.print(Markdown(text, hyperlinks=False), width=min(self.console.width, _MAX_WIDTH))
        else:
            self.console.out(text)
        for file in answer.files:
            self.console.print(printable(file.path), style=ACCENT, soft_wrap=True)
        if answer.sources:
            self.console.print()
        for source in answer.sources:
            self.console.print(
                _cited(source, self.console.width - 4 if self.console.is_terminal else None), soft_wrap=True
            )

    def show_unasked(self, message: Message, now: datetime) -> None:
        """Under a line of its own, so that it is not taken for a part of the last reply."""
        sent = message.time.astimezone()
        day = "" if sent.date() == now.astimezone().date() else f"{sent:%a} {sent.day} {sent:%b} "
        heading = "Penny" if now - sent < _JUST_NOW else "While you were away"
        self.console.print(Text.assemble((heading, f"bold {ACCENT}"), (f" · {day}{sent:%H:%M}", "dim")))
        self.show(message)
        self.console.print()

    def show_request(self, text: str) -> None:
        self.console.print(
            Panel(
                Text(printable(text)), title="May I do this?", title_align="left", border_style="yellow", expand=False
            )
        )

    @contextmanager
    def standing_still(self) -> Iterator[None]:
        """A turn's progress makes room, and comes back if the turn is still going."""
        if live := self._live:
            live.stop()
        try:
            yield
        finally:
            if live and live is self._live and self.console.is_terminal:
                live.start(refresh=True)

    async def follow(self, events: AsyncIterator[Event]) -> Replied | None:
        """Show a turn as it goes, and then its reply in place of all that."""
        spinner = Spinner("dots", Text("Thinking…", "dim"), style=ACCENT)
        live = self._live = Live(spinner, console=self.console, transient=True, refresh_per_second=10)
        reply = None
        if self.console.is_terminal:
            live.start(refresh=True)
        try:
            async for event in events:
                if isinstance(event, Status):
                    spinner.update(text=Text(printable(event.text), "dim"))
                elif isinstance(event, Draft):
                    live.update(Group(spinner, self._draft(event.text)))
                elif isinstance(event, Replied):
                    reply = event
        finally:
            self._live = None
            live.stop()
        if reply:
            self.show(reply)
        return reply

    async def follow_job(self, events: AsyncIterator[Event], *, markdown: bool) -> None:
        """Show a long job's progress on standard error, and then its report."""
        report = ""
        with Console(stderr=True).status(Text("Working…", "dim"), spinner_style=ACCENT) as status:
            async for event in events:
                if isinstance(event, Status):
                    status.update(Text(printable(event.text), "dim"))
                elif isinstance(event, Done):
                    report = event.text
        if markdown:
            self.show(Answer(text=report))
        else:
            self.console.out(printable(report))

    def _draft(self, text: str) -> RenderableType:
        lines = Text(printable(text), "dim italic").wrap(self.console, min(self.console.width, _MAX_WIDTH))
        return Group(Text("Draft, not checked yet:", "yellow"), *lines[-_DRAFT_LINES:])


def _cited(source: Source, width: int | None) -> Text:
    if source.url.startswith("penny:"):
        return Text.assemble((f"[{source.n}] ", ACCENT), printable(source.title))
    url = quote(source.url, safe="%/:?#[]@!$&'()*+,;=~")
    title = " ".join(printable(source.title).split()) or urlsplit(url).netloc
    return Text.assemble(
        (f"[{source.n}] ", ACCENT),
        (title, Style(link=url)),
        (source.details, "dim"),
        "\n    ",
        (shorten(url, width or len(url)), Style(link=url, dim=True, underline=True)),
    )
