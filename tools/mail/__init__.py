"""The owner's mailboxes. They are read, and drafts are saved. Nothing here can send."""

from tools.mail.imap import Imap
from tools.mail.jmap import Jmap
from tools.mail.mailbox import Folder, Letter, Mail, Mailbox, MailError, Query
from tools.mail.zoho import Zoho

__all__ = ["Folder", "Imap", "Jmap", "Letter", "Mail", "MailError", "Mailbox", "Query", "Zoho"]
