"""Photos, documents and voice notes: fetched, read and stored before their message is answered."""

from penny.attachments.intake import Intake, Unpacked, with_placeholder

__all__ = ["Intake", "Unpacked", "with_placeholder"]
