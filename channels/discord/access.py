"""What she may do in the server channel. Discord's refusals do not say what is missing, and some are silent."""

from dataclasses import dataclass

import discord

from core.errors import OutageError

_RECHECK_SECONDS = 30
_NEEDED = {
    "view_channel": "View Channel",
    "send_messages": "Send Messages",
    "read_message_history": "Read Message History",
}
_WELCOME = {"add_reactions": "Add Reactions", "attach_files": "Attach Files"}


@dataclass(frozen=True)
class Access:
    permissions: discord.Permissions
    role: int | None
    """The one that Discord made for her. It has her name, so people mention it by mistake."""

    @property
    def obstacle(self) -> str | None:
        """Why she cannot talk there."""
        return self._lacking(_NEEDED)

    @property
    def shortfall(self) -> str | None:
        """Why she shows no progress or pictures there."""
        return self._lacking(_WELCOME)

    def require(self) -> None:
        if self.obstacle:
            raise OutageError(self.obstacle, _RECHECK_SECONDS)

    def _lacking(self, wanted: dict[str, str]) -> str | None:
        if missing := ", ".join(label for name, label in wanted.items() if not getattr(self.permissions, name)):
            return f"In her Discord channel she lacks: {missing}. Allow that under Edit Channel, Permissions."
        return None


async def access_to(client: discord.Client, channel_id: int) -> Access:
    try:
        found = await client.fetch_channel(channel_id)
    except (discord.Forbidden, discord.NotFound) as error:
        raise OutageError(
            "She cannot see the channel in DISCORD_CHANNEL_ID. Check that it is a channel's id and not the server's, "
            "invite her to that server, and allow her View Channel there.",
            _RECHECK_SECONDS,
        ) from error
    except discord.InvalidData:
        found = None
    if not isinstance(found, discord.TextChannel):
        raise OutageError(
            "DISCORD_CHANNEL_ID should be a server's text channel, and not a thread, forum, category or direct "
            "message. For direct messages alone, unset it.",
            _RECHECK_SECONDS,
        )
    assert client.user
    found.guild = server = await client.fetch_guild(found.guild.id, with_counts=False)
    permissions = found.permissions_for(await server.fetch_member(client.user.id))
    return Access(permissions, server.self_role.id if server.self_role else None)
