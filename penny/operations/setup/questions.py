"""What the wizard asks about each subject. A present value is the default, and a secret is never shown."""

from collections.abc import Mapping, Sequence

import typer

from core.models.endpoint import CLOUDS, PROVIDERS, split_provider
from core.settings import OFF
from penny.operations.setup import names
from penny.operations.setup.trials import say

Answers = dict[str, str | None]

CLEAR = "-"
CLOUD_PROVIDERS = [name for name, kind in PROVIDERS.items() if kind in CLOUDS]

_MODELS = {
    "auto": "a model server on this machine, or else the built-in model",
    "server": "a server at an address that you give",
    "cloud": "OpenAI, OpenRouter or Anthropic, who then see what you write",
    "file": "a GGUF file",
    OFF: "no model: she only quotes",
}
_BACKENDS = {
    "ddgs": "DuckDuckGo, with nothing to set up",
    "searxng": "a SearXNG of your own",
    "brave": "Brave's API, with a key",
    "browser": "your Firefox, through the add-on",
    OFF: "no search",
}
_BACKEND_NEEDS = {"searxng": ("SEARXNG_URL", "SearXNG's address"), "brave": ("BRAVE_API_KEY", "Brave's key")}
_CHANNEL_NEEDS = {
    "signal": {
        "SIGNAL_NUMBER": "The bridge's number",
        "SIGNAL_API_URL": "The bridge's address",
        "SIGNAL_OWNER": "Your own number, if that is another",
    },
    "discord": {
        "DISCORD_BOT_TOKEN": "The bot's token",
        "DISCORD_OWNER_ID": "Your user id, if the application is not yours",
        "DISCORD_CHANNEL_ID": "A server channel's id, if not only direct messages",
    },
    "telegram": {"TELEGRAM_BOT_TOKEN": "The token from @BotFather", "TELEGRAM_ALLOWED_PEERS": "Your numeric user id"},
}


def ask(label: str, present: str = "", *, shown: str = "", hidden: bool = False) -> str:
    hint = f" [{shown or present}]" if present else ""
    typed = str(typer.prompt(f"{label}{hint}", default="", show_default=False, hide_input=hidden)).strip()
    return "" if typed == CLEAR else typed or present


def choose(label: str, options: Sequence[str], present: str, *, several: bool = False) -> list[str]:
    """The start of a word will do."""
    while True:
        words = ask(label, present).lower().replace(",", " ").split()
        matches = [[option for option in options if option.startswith(word)] for word in words]
        chosen = list(dict.fromkeys(match[0] for match in matches if len(match) == 1))
        if words and len(chosen) == len(words) and (len(chosen) == 1 or (several and OFF not in chosen)):
            return chosen
        say(f"Type {'one or more' if several else 'one'} of: {', '.join(options)}.")


def about(subject: str, values: Mapping[str, str]) -> Answers:
    if subject == "model":
        return _model(values)
    if subject == "search":
        return _search(values)
    needed, *others = _CHANNEL_NEEDS[subject].items()
    answers = _needed(values, *needed)
    for name, label in others:
        answers |= _setting(values, name, label)
    return answers


def _setting(values: Mapping[str, str], name: str, label: str) -> Answers:
    present, hidden = values.get(name) or names.default_of(name), names.is_secret(name)
    answer = ask(f"{label} (hidden)" if hidden else label, present, shown=names.masked(name, present), hidden=hidden)
    return {name: None if answer == names.default_of(name) and name not in values else answer or None}


def _needed(values: Mapping[str, str], name: str, label: str) -> Answers:
    while not (answers := _setting(values, name, label))[name]:
        say("That one is needed.")
    return answers


def _menu(options: Mapping[str, str]) -> None:
    say(*(f"  {name:<8} {meaning}" for name, meaning in options.items()))


def _model(values: Mapping[str, str]) -> Answers:
    _menu(_MODELS)
    [kind] = choose("Which model", list(_MODELS), present := _kind_of_model(values))
    answers: Answers = dict.fromkeys(("LLM_API_URL", "LLM_MODEL", "LLM_MODEL_PATH"))
    if kind != present:
        values = {name: value for name, value in values.items() if name not in answers}
    match kind:
        case "auto":
            return answers | {"LLM_MODEL": values.get("LLM_MODEL")}
        case "file":
            return answers | _needed(values, "LLM_MODEL_PATH", "The file")
        case "cloud":
            provider, model = split_provider(values.get("LLM_MODEL", ""))
            [provider] = choose(f"Provider ({', '.join(CLOUD_PROVIDERS)})", CLOUD_PROVIDERS, provider or "")
            model = _needed({"LLM_MODEL": model}, "LLM_MODEL", "The model's name")["LLM_MODEL"] or ""
            answers["LLM_MODEL"] = f"{provider}/{model.removeprefix(f'{provider}/')}"
            return answers | _needed(values, f"{provider.upper()}_API_KEY", "Its key")
        case "server":
            answers |= _needed(values, "LLM_API_URL", "Its address, like http://localhost:11434")
            answers |= _setting(values, "LLM_MODEL", "The model's name, or nothing for its best")
            # One server's key is not offered to another.
            same = answers["LLM_API_URL"] == values.get("LLM_API_URL")
            return answers | _setting(values if same else {}, "LLM_API_KEY", "Its key, if it needs one")
        case _:
            return {"LLM_API_URL": OFF}


def _kind_of_model(values: Mapping[str, str]) -> str:
    if url := values.get("LLM_API_URL"):
        return OFF if url.lower() == OFF else "server"
    if split_provider(values.get("LLM_MODEL", ""))[0] in CLOUD_PROVIDERS:
        return "cloud"
    return "file" if "LLM_MODEL_PATH" in values else "auto"


def _search(values: Mapping[str, str]) -> Answers:
    _menu(_BACKENDS)
    configured = ",".join(backend for backend, (name, _) in _BACKEND_NEEDS.items() if name in values)
    present = values.get("SEARCH_BACKENDS") or configured or "ddgs"
    chosen = choose("Search with (one, or several in order)", list(_BACKENDS), present, several=True)
    answers: Answers = {"SEARCH_BACKENDS": ",".join(chosen)}
    for backend in chosen:
        if backend in _BACKEND_NEEDS:
            answers |= _needed(values, *_BACKEND_NEEDS[backend])
    return answers
