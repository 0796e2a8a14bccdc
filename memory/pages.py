"""Pages that were read. Graph state holds only their ids, which keeps checkpoints small."""

from collections.abc import Iterable, Sequence

from sqlalchemy import select
from sqlalchemy.orm import Session

from core.evidence import Page, PageKind
from core.records import current_run
from memory.database import Store, transaction
from memory.schema import Origin, PageRow

_ORIGINS: dict[PageKind, Origin] = {"message": "owner", "summary": "penny", "mail": "mail", "note": "agent"}


class Pages(Store):
    @transaction
    def add(self, session: Session, pages: Sequence[Page]) -> list[int]:
        now = self.clock.now()
        rows = [
            PageRow(run_id=current_run.get(), origin=_ORIGINS.get(page.kind, "web"), time=now, **page.model_dump())
            for page in pages
        ]
        session.add_all(rows)
        session.flush()
        return [row.id for row in rows]

    @transaction
    def get(self, session: Session, ids: Iterable[int]) -> dict[int, Page]:
        """Those that are still kept."""
        rows = session.scalars(select(PageRow).where(PageRow.id.in_(set(ids))).order_by(PageRow.id))
        return {row.id: Page.model_validate(row, from_attributes=True) for row in rows}
