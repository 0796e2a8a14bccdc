"""One summary for each page that was read."""

from collections.abc import Collection
from typing import NamedTuple

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from memory.database import Store, transaction
from memory.schema import KnowledgeRow, PageRow, ReadingRow, RunRow


class Visit(NamedTuple):
    page_id: int
    url: str
    digested: bool


class Knowledge(Store):
    @transaction
    def visits(self, session: Session) -> list[Visit]:
        """The web pages that the run log holds, oldest first. Snippets and forecasts are no knowledge."""
        query = select(PageRow.id, PageRow.url, PageRow.digested).filter_by(kind="page", origin="web")
        return [Visit(*row) for row in session.execute(query.order_by(PageRow.id))]

    @transaction
    def get(self, session: Session, url: str) -> KnowledgeRow | None:
        """`url` is normalised."""
        return session.scalar(select(KnowledgeRow).filter_by(url=url))

    @transaction
    def all(self, session: Session) -> list[KnowledgeRow]:
        """Newest first."""
        return list(session.scalars(select(KnowledgeRow).order_by(KnowledgeRow.time.desc(), KnowledgeRow.id.desc())))

    @transaction
    def save(
        self, session: Session, url: str, summary: str, page_ids: Collection[int], *, builds_on: KnowledgeRow | None
    ) -> bool:
        """Stores the summary of the latest of these copies of a page, and marks them all as digested.

        Nothing is written if that copy, or the entry that the summary builds on, was erased or changed meanwhile.
        """
        latest = session.get(PageRow, max(page_ids))
        row = session.scalar(select(KnowledgeRow).filter_by(url=url))
        if not latest or latest.digested or (row and row.summary) != (builds_on and builds_on.summary):
            return False
        session.execute(update(PageRow).where(PageRow.id.in_(page_ids)).values(digested=True))
        if not summary:
            return False
        row = row or KnowledgeRow(url=url)
        row.origin, row.title, row.summary, row.time = "web", latest.title, summary, latest.time
        session.add(row)
        session.flush()
        asked = select(RunRow.message_id).join(PageRow).where(PageRow.id.in_(page_ids)).distinct()
        for message_id in filter(None, session.scalars(asked).all()):
            session.merge(ReadingRow(knowledge_id=row.id, message_id=message_id))
        return True

    @transaction
    def correct(self, session: Session, knowledge_id: int, summary: str) -> None:
        """The summary is the owner's until the page is read again."""
        session.execute(update(KnowledgeRow).filter_by(id=knowledge_id).values(summary=summary, origin="owner"))
