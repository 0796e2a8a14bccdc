"""An approval's buttons. Each carries all that a press needs, so none depends on this process's memory."""

from collections.abc import Collection
from contextlib import suppress
from typing import Any

import discord
from discord.http import Route

from channels.discord.envelopes import Press
from channels.discord.failures import explained
from core.approval import NO_LONGER_OPEN
from core.channels import Desk
from core.errors import ChannelError

_ANSWER_SECONDS = 3
_NOTED: dict[str, Any] = {"type": discord.InteractionResponseType.deferred_message_update.value}
_TOO_LATE: dict[str, Any] = {
    "type": discord.InteractionResponseType.channel_message.value,
    "data": {
        "content": NO_LONGER_OPEN,
        "flags": discord.MessageFlags(ephemeral=True).value,
    },
}


def buttons_for(approval: str) -> discord.ui.View:
    view = discord.ui.View(timeout=None)
    view.add_item(discord.ui.Button(label="Approve", style=discord.ButtonStyle.success, custom_id=f"yes:{approval}"))
    view.add_item(discord.ui.Button(label="Deny", style=discord.ButtonStyle.danger, custom_id=f"no:{approval}"))
    view.stop()  # Otherwise the library would keep it for ever, to route presses to it.
    return view


async def answer_press(client: discord.Client, desk: Desk, press: Press, owners: Collection[str]) -> None:
    choice, _, approval = press.data.custom_id.partition(":")
    if choice not in ("yes", "no"):
        return
    counted = desk.decided(press.sender, approval, choice == "yes")
    if not any(sender in owners for sender in press.sender):
        return
    path = "/interactions/{webhook_id}/{webhook_token}/callback"
    route = Route("POST", path, webhook_id=press.id, webhook_token=press.token)
    with suppress(ChannelError):  # The decision stands, even if Discord tells the owner that the press failed.
        async with explained(_ANSWER_SECONDS):
            await client.http.request(route, json=_NOTED if counted else _TOO_LATE)
