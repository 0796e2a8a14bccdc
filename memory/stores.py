"""All that Penny keeps, opened together."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from contextlib import asynccontextmanager

from core.clock import Clock
from core.errors import StorageError
from core.settings import Settings
from memory.apps import Apps
from memory.audit import Audit
from memory.backlog import Backlog
from memory.database import Database, awaits_migration
from memory.deliveries import Deliveries
from memory.devices import Devices
from memory.digest import Digest
from memory.documents import Documents
from memory.domains import Domains
from memory.facts import Facts
from memory.file import database_path
from memory.handles import Handles
from memory.images import Images
from memory.inbox import Inbox
from memory.journal import Journal
from memory.knowledge import Knowledge
from memory.ledger import PrivacyLedger
from memory.library import Library
from memory.marks import Marks
from memory.messages import Messages
from memory.notes import Notes
from memory.notices import Notices
from memory.outbox import Outbox
from memory.pages import Pages
from memory.parameters import ParameterStore
from memory.preferences import Preferences
from memory.profile import Profiles
from memory.reactions import Reactions
from memory.rechecks import Rechecks
from memory.runs import Runs
from memory.schedules import Schedules
from memory.thoughts import Thoughts
from memory.usage import Usage
from memory.watches import Watches


class Memory:
    def __init__(
        self, database: Database, clock: Clock, environment: Mapping[str, str], channels: Sequence[str]
    ) -> None:
        self.database = database
        self.messages = Messages(database, clock)
        self.inbox = Inbox(database, clock)
        self.outbox = Outbox(database, clock, channels)
        self.deliveries = Deliveries(database, clock)
        self.handles = Handles(database, clock)
        self.apps = Apps(database, clock)
        self.devices = Devices(database, clock)
        self.domains = Domains(database, clock)
        self.images = Images(database, clock)
        self.marks = Marks(database, clock)
        self.runs = Runs(database, clock)
        self.usage = Usage(database, clock)
        self.pages = Pages(database, clock)
        self.documents = Documents(database, clock)
        self.facts = Facts(database, clock)
        self.preferences = Preferences(database, clock)
        self.knowledge = Knowledge(database, clock)
        self.reactions = Reactions(database, clock)
        self.backlog = Backlog(database, clock)
        self.thoughts = Thoughts(database, clock)
        self.notices = Notices(database, clock)
        self.rechecks = Rechecks(database, clock)
        self.schedules = Schedules(database, clock)
        self.library = Library(database, clock)
        self.notes = Notes(database, clock)
        self.watches = Watches(database, clock)
        self.journal = Journal(database, clock)
        self.digest = Digest(database, clock)
        self.audit = Audit(database, clock)
        self.ledger = PrivacyLedger(database, clock)
        self.profile = Profiles(database, clock)
        self.parameters = ParameterStore(database, clock, environment)


@asynccontextmanager
async def open_memory(
    settings: Settings,
    environment: Mapping[str, str],
    clock: Clock,
    before_migration: Callable[[], Awaitable[None]] | None = None,
) -> AsyncIterator[Memory]:
    path = database_path(settings)
    try:
        if await asyncio.to_thread(awaits_migration, path) and before_migration:
            await before_migration()
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch(mode=0o600)
    except OSError as error:
        raise StorageError(f"Cannot create the database {path}: {error.strerror}. Check DB_PATH.") from error
    database = Database(path)
    try:
        memory = Memory(database, clock, environment, settings.channels)
        await database.migrate()
        await memory.parameters.load()
        yield memory
    finally:
        await database.close()
