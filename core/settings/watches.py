"""The settings of the services that watches ask."""

from core.settings.base import Group
from core.settings.values import AddressOrOff


class WatchSettings(Group):
    osv_api_url: AddressOrOff = "https://api.osv.dev"
    """OSV's address, which is asked about the packages in a watched lock file. `none` turns such watches off."""
    deps_dev_api_url: AddressOrOff = "https://api.deps.dev"
    """The address of deps.dev, which is asked about a watched package's releases. `none` turns such watches off."""
