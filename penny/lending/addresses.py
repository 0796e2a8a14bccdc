"""The rules for the addresses in OAuth: hers, and those to which a code may be sent."""

from urllib.parse import urlencode, urlsplit

MAX_ADDRESS_CHARS = 2000
_LOOPBACK = {"127.0.0.1", "::1", "localhost"}
_NO_APPS_OWN = {"javascript", "vbscript", "data", "blob", "about", "file", "filesystem", "view-source", "jar"}
_NO_APPS_OWN |= {"chrome", "resource", "intent", "ftp", "ws", "wss", "smb", "mailto", "sms", "tel"}
"""A browser would run or show these itself, or send the code on unprotected."""


def is_http_on_loopback(uri: str) -> bool:
    parts = urlsplit(uri)
    return parts.scheme == "http" and parts.hostname in _LOOPBACK


def may_receive_codes(uri: str) -> bool:
    try:
        parts = urlsplit(uri)
    except ValueError:
        return False
    if len(uri) > MAX_ADDRESS_CHARS or "#" in uri or "@" in parts.netloc:
        return False
    return is_http_on_loopback(uri) if parts.scheme == "http" else parts.scheme not in _NO_APPS_OWN


def same_redirect(registered: str, asked: str) -> bool:
    """Exactly, but for the port on loopback, where a program takes whichever is free (RFC 8252)."""
    if not (may_receive_codes(asked) and is_http_on_loopback(asked) and is_http_on_loopback(registered)):
        return registered == asked
    one, other = urlsplit(registered), urlsplit(asked)
    return (one.hostname, one.path, one.query) == (other.hostname, other.path, other.query)


def destination(uri: str) -> str:
    """Where a code would go, in the owner's words."""
    parts = urlsplit(uri)
    if is_http_on_loopback(uri):
        return "a program on this computer"
    return f"the site {parts.hostname}" if parts.scheme == "https" else f"the program that opens {parts.scheme}: links"


def is_her_resource(resource: str, origin: str) -> bool:
    """If it is not, another server has named her as its issuer, and would be handed a token to her memory."""

    def plain(address: str) -> str:
        return f"{address.lower().rstrip('/')}/".replace(":443/" if origin.startswith("https") else ":80/", "/")

    return plain(resource) in (plain(origin), plain(f"{origin}/mcp"))


def with_query(uri: str, **fields: str | None) -> str:
    added = urlencode({name: value for name, value in fields.items() if value is not None})
    return f"{uri}{'&' if '?' in uri else '?'}{added}"
