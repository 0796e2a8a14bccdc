"""Penny as a memory provider for Hermes. This folder is copied into a profile, and needs only the standard library."""

from typing import Any


def register(ctx: Any) -> None:
    """Hermes is imported here alone, so that logging in works without it."""
    from agent.memory_provider import MemoryProvider
    from hermes_constants import get_hermes_home

    from .provider import PennyMemory

    provider = type("PennyProvider", (PennyMemory, MemoryProvider), {})
    ctx.register_memory_provider(provider(get_hermes_home()))
