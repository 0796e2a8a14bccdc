"""The judge reads the conversation, so its server has to be the owner's own."""

from ipaddress import IPv6Address, ip_address, ip_network
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

from core.errors import ModelError, SettingsError
from core.models.endpoint import is_loopback
from tools.web.guard import Resolver, system_resolver

_OWN = tuple(
    ip_network(network)
    # 100.64.0.0/10 is where Tailscale puts the owner's machines.
    for network in ("127.0.0.0/8", "10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "100.64.0.0/10", "::1", "fc00::/7")
)


async def require_nearby(url: str, resolve: Resolver = system_resolver) -> None:
    """Decided before anything is sent there."""
    if is_loopback(url):
        return
    parts = urlsplit(url)
    host = parts.hostname or ""
    try:
        addresses = await resolve(host)
    except (OSError, ValueError):
        addresses = []
    if not addresses:
        raise ModelError(f"The model's server {host} cannot be found. Check OLLAMA_API_URL.")
    if not all(map(_is_own, addresses)):
        raise SettingsError(
            f"The quality agent reads your conversation, and {host} is neither this machine nor on a private network. "
            "Point OLLAMA_API_URL at a server of your own."
        )
    if getproxies().keys() & {parts.scheme, "all"} and not proxy_bypass(parts.netloc):
        raise SettingsError(f"Your conversation would reach {host} through a proxy. Add {host} to NO_PROXY.")


def _is_own(text: str) -> bool:
    address = ip_address(text)
    if isinstance(address, IPv6Address) and address.ipv4_mapped:
        address = address.ipv4_mapped
    return any(address in network for network in _OWN)
