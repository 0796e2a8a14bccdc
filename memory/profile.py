"""Who the owner is, and where."""

from dataclasses import dataclass
from uuid import uuid4

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from memory.database import Store, transaction
from memory.inbox import Waiting
from memory.schema import InboxRow, MessageRow, ProfileRow

_PROFILE = select(ProfileRow.name, ProfileRow.location, ProfileRow.zone)


@dataclass(frozen=True)
class Profile:
    name: str | None = None
    location: str | None = None
    zone: str | None = None


class Profiles(Store):
    @transaction
    def get(self, session: Session) -> Profile:
        return Profile(*session.execute(_PROFILE).first() or ())

    @transaction
    def save(self, session: Session, profile: Profile) -> None:
        session.merge(ProfileRow(id=1, name=profile.name, location=profile.location, zone=profile.zone))

    @transaction
    def put_off(self, session: Session, message: Waiting) -> bool:
        """Hold this question back in order to ask for the profile, unless there is one or she has asked before."""
        if row := session.scalar(select(ProfileRow)):
            return bool(row.waiting_id == message.id)
        session.add(ProfileRow(id=1, waiting_id=message.id))
        return True

    @transaction
    def question_put_off(self, session: Session) -> Waiting | None:
        row = session.scalar(select(MessageRow).join(ProfileRow))
        return Waiting(row.id, row.run_id or "", row.channel, row.kind, row.text) if row else None

    @transaction
    def release_question(self, session: Session) -> None:
        """It goes back into the inbox under a new run, since its first was answered by asking for the profile."""
        if row := session.scalar(select(MessageRow).join(ProfileRow)):
            row.run_id = uuid4().hex
            session.merge(InboxRow(message_id=row.id))
            session.execute(update(ProfileRow).values(waiting_id=None))

    @transaction
    def stop_waiting(self, session: Session) -> None:
        session.execute(update(ProfileRow).values(waiting_id=None))
