"""What was read from the files that came with messages. Each is a page of its message's run, and goes with it."""

from collections.abc import Collection
from typing import Any

from sqlalchemy import BindParameter, CompoundSelect, bindparam, delete, select, union, update
from sqlalchemy.orm import Session

from core.evidence import Page
from memory.database import Store, transaction
from memory.inbox import Waiting
from memory.schema import AttachmentRow, MessageRow, PageRow, RunRow

_IDS: BindParameter[list[int]] = bindparam("ids", expanding=True)
_CARRIERS: CompoundSelect[Any] = union(
    select(AttachmentRow.message_id).filter_by(kind="file").where(AttachmentRow.message_id.in_(_IDS)),
    select(RunRow.message_id).where(RunRow.message_id.in_(_IDS)).join(PageRow).filter_by(origin="document"),
)


class Documents(Store):
    @transaction
    def keep(self, session: Session, message: Waiting, page: Page) -> None:
        """A transcript is the owner's words, so `message` is stored as it reads now, in the same step."""
        origin = "owner" if page.kind == "transcript" else "document"
        session.add(PageRow(run_id=message.run_id, origin=origin, time=self.clock.now(), **page.model_dump()))
        if page.kind == "transcript":
            session.execute(update(MessageRow).filter_by(id=message.id).values(text=message.text, kind=message.kind))

    @transaction
    def of(self, session: Session, message_ids: Collection[int]) -> dict[int, Page]:
        """Those that the run log still holds, by page id."""
        query = select(PageRow).where(PageRow.kind.in_(("document", "photo", "transcript"))).join(RunRow)
        rows = session.scalars(query.where(RunRow.message_id.in_(message_ids)).order_by(PageRow.id))
        return {row.id: Page.model_validate(row, from_attributes=True) for row in rows}

    @transaction
    def carriers(self, session: Session, message_ids: Collection[int]) -> list[int]:
        """Those of these messages that came with more than the owner's own voice, whether or not it could be read."""
        return list(session.scalars(_CARRIERS, {"ids": list(message_ids)})) if message_ids else []

    @transaction
    def detach(self, session: Session, message_id: int) -> None:
        session.execute(delete(AttachmentRow).filter_by(message_id=message_id))
