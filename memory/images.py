"""Her own copies of the pictures of pages, so that showing one tells its site nothing."""

from datetime import datetime

from sqlalchemy import delete, func, select, text
from sqlalchemy.orm import Session

from core.clock import Clock
from memory.database import Database, Store, transaction
from memory.schema import ImageRow, MessageRow, ThoughtRow

_MAX_CACHED = 5000

_CITED = text("SELECT json_extract(value, '$.image') FROM messages, json_each(sources)")


def drop_unused(session: Session, before: datetime | None = None) -> None:
    """Those that no thought and no message shows any more."""
    cached = select(ImageRow.id, ImageRow.url)
    if not (images := session.execute(cached.where(ImageRow.time < before) if before else cached).all()):
        return
    shown = {*session.scalars(select(ThoughtRow.image).where(ThoughtRow.image.like("http%"))), *session.scalars(_CITED)}
    unused = [image_id for image_id, url in images if url not in shown]
    session.execute(delete(ImageRow).where(ImageRow.id.in_(unused)))


class Images(Store):
    def __init__(self, database: Database, clock: Clock, max_bytes: int = 100_000_000) -> None:
        super().__init__(database, clock)
        self._max_bytes = max_bytes

    @transaction
    def get(self, session: Session, url: str) -> ImageRow | None:
        return session.scalar(select(ImageRow).filter_by(url=url))

    @transaction
    def keep(self, session: Session, url: str, data: bytes, width: int, *, message_id: int | None = None) -> None:
        """The oldest make room. Nothing is kept for a message in test mode, or one that was forgotten meanwhile."""
        if message_id and not session.scalar(select(MessageRow.id).filter_by(id=message_id, sandbox=None)):
            return
        session.execute(delete(ImageRow).filter_by(url=url))
        session.add(ImageRow(url=url, time=self.clock.now(), width=width, data=data))
        newest_first = ImageRow.id.desc()
        filled = select(
            ImageRow.id,
            func.sum(func.length(ImageRow.data)).over(order_by=newest_first).label("size"),
            func.row_number().over(order_by=newest_first).label("place"),
        ).subquery()
        surplus = select(filled.c.id).where((filled.c.size > self._max_bytes) | (filled.c.place > _MAX_CACHED))
        session.execute(delete(ImageRow).where(ImageRow.id.in_(surplus)))

    @transaction
    def message(self, session: Session, message_id: int) -> MessageRow | None:
        return session.get(MessageRow, message_id)
