"""`penny init` with flags. Nothing is asked, and nothing is saved until all of it has been tried."""

from collections.abc import Mapping
from dataclasses import dataclass

from core.environment import parse
from core.errors import InputError
from core.models.endpoint import split_provider
from core.settings import OFF
from core.settings.channels import CREDENTIALS
from penny.operations.setup import names, stored, trials
from penny.operations.setup.configuration import Configuration
from penny.operations.setup.entries import outcome
from penny.operations.setup.questions import CLOUD_PROVIDERS, Answers
from penny.operations.setup.trials import SUBJECTS, say, subject_of


@dataclass(frozen=True)
class Flags:
    profile: Mapping[str, str]
    settings: Mapping[str, str]
    channels: list[str]
    trying: bool
    force: bool


def read_secrets(text: str) -> dict[str, str]:
    values, unreadable = parse(text, "Standard input")
    if unreadable or not values:
        raise InputError(unreadable[0] if unreadable else "Standard input should hold NAME=value lines.")
    if not all(names.field_of(name) and name != "PENNY_HOME" for name in values):
        # It is not quoted, since a bare key with = in it reads as a name.
        raise InputError("Standard input names something that is no setting. `penny config` lists the names.")
    return values


def run(configuration: Configuration, flags: Flags) -> None:
    if strangers := set(flags.channels) - CREDENTIALS.keys():
        raise InputError(f"There is no channel called {min(strangers)}. There are {', '.join(CREDENTIALS)}.")
    named = {*map(subject_of, flags.settings), *flags.channels}
    if not (named or flags.profile):
        named = {"model", "search", *configuration.supposing({})[0].channels}
    subjects = [subject for subject in SUBJECTS if subject in named]
    changes = _completed(configuration, flags.settings, subjects)
    configuration.check(changes)
    profile = _profile(configuration, flags.profile)
    if profile and (problems := configuration.supposing(changes)[1]):
        raise InputError(f"Nothing was saved, since she cannot start. {' '.join(problems.values())}")

    failed = [subject for subject in subjects if flags.trying and not trials.passes(configuration, subject, changes)]
    if failed and not flags.force:
        raise InputError(f"Nothing was saved, since {' and '.join(failed)} failed. --force saves it all the same.")

    before = configuration.saved
    configuration.save(changes)
    say(*outcome(configuration, before, changes))
    trials.save_profile(configuration, profile)


def _profile(configuration: Configuration, given: Mapping[str, str]) -> dict[str, str] | None:
    if not given:
        return None
    known = stored.profile(configuration)
    moved = given.get("location", known["location"]) != known["location"]
    return trials.located({**known, **({"zone": ""} if moved else {}), **given})


def _completed(configuration: Configuration, given: Mapping[str, str], subjects: list[str]) -> Answers:
    """The flags, with what they put out of use and the secrets that they need."""
    changes: Answers = _displaced(configuration, given) | {name: value.strip() or None for name, value in given.items()}
    changes = {**configuration.leaving_server(changes), **changes}
    values = {name: value for name, value in {**configuration.values, **changes}.items() if value}
    channels = [subject for subject in subjects if subject in CREDENTIALS]
    secrets = [CREDENTIALS[channel] for channel in channels]
    if missing := [name for name in secrets if name not in values]:
        raise InputError(f"{missing[0]} is needed. Put it in the environment, or give it with --secrets-stdin.")
    if "model" in subjects:
        provider = split_provider(values.get("LLM_MODEL", ""))[0]
        secrets.append(f"{provider.upper()}_API_KEY" if provider and "LLM_API_URL" not in values else "LLM_API_KEY")
    if "search" in subjects and "brave" in values.get("SEARCH_BACKENDS", "brave").lower():
        secrets.append("BRAVE_API_KEY")
    for name in secrets:
        if name not in given and name in configuration.overrides:
            changes[name] = configuration.overrides[name]
    return changes | trials.switching_on(configuration, channels)


def _displaced(configuration: Configuration, given: Mapping[str, str]) -> Answers:
    """Settings that would win over the flags, or that belonged to what these replace."""
    values, url = configuration.values, given.get("LLM_API_URL", OFF)
    displaced: Answers = {}
    if url.lower() != OFF:
        earlier = values.get("LLM_API_URL", OFF)
        if earlier.lower() != OFF and earlier.rstrip("/").removesuffix("/v1") != url.rstrip("/").removesuffix("/v1"):
            displaced |= {"LLM_API_KEY": None, "LLM_MODEL": None}
        elif "LLM_API_URL" not in values and split_provider(values.get("LLM_MODEL", ""))[0]:
            displaced["LLM_MODEL"] = None
    if given.get("LLM_MODEL_PATH"):
        displaced |= {"LLM_API_URL": None, "LLM_MODEL": None}
    # Other servers have names that begin with `openai/` too. Only with its key is the cloud meant.
    provider = split_provider(given.get("LLM_MODEL", ""))[0] or ""
    if provider in CLOUD_PROVIDERS and f"{provider.upper()}_API_KEY" in {*values, *given}:
        displaced |= {"LLM_API_URL": None, "LLM_MODEL_PATH": None}
    backends = configuration.supposing({})[0].search_backends
    if given.get("SEARXNG_URL") and backends is not None and "searxng" not in backends:
        displaced["SEARCH_BACKENDS"] = ",".join(["searxng", *backends])
    return displaced
