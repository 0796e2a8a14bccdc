"""Tells a full disk, which is worth waiting out, from other failures to store."""

import errno

# SQLite reports a quota, or a limit on a file's size, as a failed write.
_SQLITE = ("SQLITE_FULL", "SQLITE_IOERR_WRITE", "SQLITE_IOERR_SHMSIZE", "SQLITE_IOERR_FSYNC")
_SYSTEM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def lacks_room(error: BaseException | None) -> bool:
    """Whether it, or an error behind it, came of a full disk."""
    while error:
        if getattr(error, "sqlite_errorname", None) in _SQLITE or getattr(error, "errno", None) in _SYSTEM:
            return True
        error = error.__cause__ or error.__context__
    return False
