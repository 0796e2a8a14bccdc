"""The settings of the mailboxes."""

import re
from ipaddress import ip_address
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, SecretStr, model_validator

from core.settings.base import Group
from core.settings.values import Address, Key

Account = Literal["fastmail", "imap", "zoho"]

MAIL_ADDRESS = re.compile(r"[\w+][\w.%+'=&/-]{0,63}@(?:[^\W_][\w-]{0,62}\.){1,8}[^\W_][\w-]{1,62}")
CREDENTIALS: dict[Account, tuple[str, ...]] = {
    "fastmail": ("FASTMAIL_API_TOKEN",),
    "imap": ("IMAP_HOST", "IMAP_USER", "IMAP_PASSWORD"),
    "zoho": ("ZOHO_API_ID", "ZOHO_API_SECRET", "ZOHO_REFRESH_TOKEN"),
}
_STARTTLS_PORT = 143


def _server(value: str) -> str:
    if not re.fullmatch(r"[\w-]{1,63}(?:\.[\w-]{1,63})*\.?|[0-9a-f]*:[0-9a-f]*:[0-9a-f:]*", host := value.lower()):
        raise ValueError("it should be a host name alone, such as imap.example.com, with any port in IMAP_PORT")
    return host


def _mail_address(value: str) -> str:
    if not MAIL_ADDRESS.fullmatch(value):
        raise ValueError("it should be an address such as name@example.com")
    return value


def _is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _choice(value: object) -> object:
    word = value.lower() if isinstance(value, str) else ""
    return {"ssl": "tls", "jmap": "fastmail"}.get(word, word) or value


class MailSettings(Group):
    mail_account: Annotated[Account, BeforeValidator(_choice)] | None = None
    """The mailbox to use when none is named: `fastmail`, `imap` or `zoho`. Unset: the first that is set up."""
    mail_from: Annotated[str, AfterValidator(_mail_address)] | None = None
    """The sender of drafts. Default: the account's own address."""

    fastmail_api_token: Key | None = None
    """A Fastmail API token, or the bearer token of another JMAP server."""
    jmap_session_url: Address = "https://api.fastmail.com/jmap/session"
    """Address of the JMAP session."""

    imap_host: Annotated[str, AfterValidator(_server)] | None = None
    """The IMAP server."""
    imap_port: Annotated[int, Field(ge=1, le=65_535)] | None = None
    """Its port. Default: 993 for `tls`, else 143."""
    imap_security: Annotated[Literal["tls", "starttls", "none"], BeforeValidator(_choice)] | None = None
    """`tls`, `starttls`, or `none` for a server on this machine. Default: `starttls` on port 143, else `tls`."""
    imap_user: str | None = None
    """The IMAP login."""
    imap_password: SecretStr | None = None
    """Its password. Many providers want an app password."""

    zoho_api_id: str | None = None
    """The Zoho client's id."""
    zoho_api_secret: Key | None = None
    """The Zoho client's secret."""
    zoho_refresh_token: Key | None = None
    """The refresh token that was made for that client."""
    zoho_accounts_url: Address = "https://accounts.zoho.com"
    """Zoho's sign-in address in your data centre."""
    zoho_mail_url: Address = "https://mail.zoho.com"
    """Zoho Mail's address in your data centre."""

    @property
    def mail_accounts(self) -> list[Account]:
        """Those that are set up, the preferred one first."""
        ready = [name for name, needed in CREDENTIALS.items() if all(getattr(self, each.lower()) for each in needed)]
        return sorted(ready, key=lambda name: name != self.mail_account)

    @property
    def imap_transport(self) -> tuple[str, int]:
        """The kind of security, and the port."""
        security = self.imap_security or ("starttls" if self.imap_port == _STARTTLS_PORT else "tls")
        return security, self.imap_port or (993 if security == "tls" else _STARTTLS_PORT)

    @model_validator(mode="after")
    def _mail_is_configured(self) -> Self:
        if self.imap_security == "none" and self.imap_host and not _is_loopback(self.imap_host):
            raise ValueError("IMAP_SECURITY=none would send your password in the clear, so it is for localhost only")
        if (name := self.mail_account) and name not in self.mail_accounts:
            raise ValueError(f"MAIL_ACCOUNT is {name}, which needs {', '.join(CREDENTIALS[name])}")
        return self
