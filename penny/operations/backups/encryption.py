"""Encryption in age's format, so that the `age` tool opens a backup without Penny."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from core.encoding import encoding_of
from core.errors import InputError, SettingsError, TooLargeError
from core.settings import Settings
from penny.operations.backups.archive import unsound

MAX_PASSPHRASE_BYTES = 1_000_000_000
"""The library works on such a file in memory."""

_MAGIC = b"age-encryption.org/v1\n"
_MAX_IDENTITY_BYTES = 100_000


@dataclass(frozen=True)
class Keys:
    """What may open a backup."""

    identity: Path | None
    passphrase: Callable[[], str]


def is_wanted(settings: Settings) -> bool:
    return bool(settings.backup_recipients or settings.backup_passphrase)


def encrypt(plain: Path, to: Path, settings: Settings) -> None:
    age = _library()
    try:
        if settings.backup_passphrase and not settings.backup_recipients:
            to.write_bytes(age.passphrase.encrypt(_whole(plain), settings.backup_passphrase.get_secret_value()))
        else:
            recipients = [age.x25519.Recipient.from_str(key) for key in settings.backup_recipients]
            with plain.open("rb") as reader, to.open("wb") as writer:
                age.encrypt_io(reader, writer, recipients)
    except age.RecipientError:
        raise SettingsError("BACKUP_RECIPIENTS holds a mistyped key. Copy it again from age-keygen.") from None
    except age.EncryptError as error:
        raise OSError(str(error)) from error


def decrypted(path: Path, scratch: Path, keys: Keys) -> Path:
    """The file itself, if it is not encrypted."""
    with path.open("rb") as file:
        head = file.read(100)
    if not head.startswith(_MAGIC):
        return path
    age, plain = _library(), scratch / "decrypted"
    try:
        if head.startswith(_MAGIC + b"-> scrypt "):
            plain.write_bytes(age.passphrase.decrypt(_whole(path), keys.passphrase()))
        else:
            identities = _identities(path, keys.identity)
            with path.open("rb") as reader, plain.open("wb") as writer:
                age.decrypt_io(reader, writer, identities)
    except (age.DecryptError, OSError) as error:
        if getattr(error, "errno", None):  # The library reports damage as an OSError that has no number.
            raise
        raise unsound(path, "the key or passphrase is wrong, or the file is damaged") from error
    return plain


def _identities(backup: Path, path: Path | None) -> list[object]:
    if path is None:
        raise InputError(f"{backup} is encrypted. Add --identity FILE, with the key file that age-keygen wrote.")
    with path.expanduser().open("rb") as file:
        raw = file.read(_MAX_IDENTITY_BYTES)
    age, words = _library(), raw.decode(encoding_of(raw), errors="replace").split()
    try:
        if found := [age.x25519.Identity.from_str(word) for word in words if word.startswith("AGE-SECRET-KEY-")]:
            return found
    except age.IdentityError:
        pass
    raise InputError(f"{path} holds no whole AGE-SECRET-KEY line. Give the key file that age-keygen wrote.")


def _whole(path: Path) -> bytes:
    if path.stat().st_size > MAX_PASSPHRASE_BYTES:
        raise TooLargeError(
            "A passphrase serves for backups of up to 1 GB. Set BACKUP_RECIPIENTS, or open it with the age tool."
        )
    return path.read_bytes()


def _library() -> Any:
    try:
        import pyrage
    except ImportError:
        raise SettingsError(
            "Encrypted backups need pyrage. In Penny's folder, run "
            ".venv/bin/pip install --constraint constraints.txt --editable '.[encryption]' and then try again."
        ) from None
    return pyrage
