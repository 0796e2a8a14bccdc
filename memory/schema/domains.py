"""Which sites she may open in the owner's browser."""

from datetime import datetime

from sqlalchemy.orm import Mapped, mapped_column

from core.domains import Permission
from memory.schema.base import Row


class DomainRow(Row):
    __tablename__ = "domains"

    id: Mapped[int] = mapped_column(primary_key=True)
    domain: Mapped[str] = mapped_column(unique=True)
    permission: Mapped[Permission]
    time: Mapped[datetime]
