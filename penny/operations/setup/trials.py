"""Tries a set of answers before it is saved. The wizard and its flags share this."""

import asyncio
from collections.abc import Mapping
from dataclasses import asdict

from core.errors import InputError
from core.markup import printable
from core.settings.channels import CREDENTIALS
from penny.operations import probes
from penny.operations.env_file import Changes
from penny.operations.probes import Finding
from penny.operations.setup import stored
from penny.operations.setup.configuration import Configuration

_PREFIXES = {
    "model": ("LLM_", "OLLAMA_", "OPENAI_", "OPENROUTER_", "ANTHROPIC_"),
    "search": ("SEARCH_BACKENDS", "SEARXNG_", "BRAVE_", "DDGS_"),
    **{name: (f"{name.upper()}_",) for name in CREDENTIALS},
}
SUBJECTS = tuple(_PREFIXES)


def subject_of(name: str) -> str | None:
    return next((subject for subject, prefixes in _PREFIXES.items() if name.startswith(prefixes)), None)


def passes(configuration: Configuration, subject: str, changes: Changes) -> bool:
    """Tries one subject as if the changes were saved, and prints what it finds."""
    settings, problems = configuration.supposing(changes)
    # A bad address gives way to its default, which is not what the owner wants to have tried.
    if bad := [problem for name, problem in problems.items() if subject_of(name) == subject]:
        findings = [Finding(subject, "fail", problem, "Mend it with `penny config`.") for problem in bad]
    elif subject == "model":
        findings = asyncio.run(probes.try_model(settings))
    elif subject == "search":
        findings = asyncio.run(probes.try_search(settings))
    else:
        findings = asyncio.run(probes.try_channel(subject, settings))
    for finding in findings:
        say(f"  {finding.status:<4}  {finding.name}: {finding.detail} {finding.cure}".rstrip())
    return all(finding.status != "fail" for finding in findings)


def switching_on(configuration: Configuration, channels: list[str]) -> dict[str, str]:
    """Credentials alone start a channel, unless CHANNEL_TYPE leaves it out."""
    listed = configuration.supposing({})[0].channel_type
    if listed is None or set(channels) <= set(listed):
        return {}
    return {"CHANNEL_TYPE": ",".join(dict.fromkeys([*listed, *channels]))}


def located(given: Mapping[str, str]) -> dict[str, str]:
    """The profile with its time zone, if all of it is understood."""
    from penny.commands.profile import MAX_CHARS, from_fields

    if any(len(part) > MAX_CHARS // 3 for part in given.values()):
        raise InputError(f"A name, a town and a zone have at most {MAX_CHARS // 3} characters each.")
    profile = asyncio.run(from_fields(given["name"], given["location"], given["zone"]))
    say(f"  ok    profile: {profile.name} in {profile.location} ({profile.zone}).")
    return asdict(profile)


def save_profile(configuration: Configuration, profile: Mapping[str, str] | None) -> None:
    """This may have to start her, so it comes after the settings."""
    if profile and profile != stored.profile(configuration):
        say("Saving your profile…")
        stored.send(configuration, "PUT", "/api/profile", profile)


def say(*lines: str) -> None:
    for line in lines:
        print(printable(line), flush=True)
