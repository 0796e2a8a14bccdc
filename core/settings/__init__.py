"""Settings that are read once, at start. Each field is an environment name; the docs' table is made from them."""

import re
from collections.abc import Iterable, Mapping
from typing import Annotated, Self

from pydantic import AfterValidator, BeforeValidator, Field, PrivateAttr, SecretStr, ValidationError, model_validator

from core.errors import SettingsError
from core.settings.backups import BackupSettings
from core.settings.channels import ChannelSettings
from core.settings.dispatch import DispatchSettings
from core.settings.mail import MailSettings
from core.settings.making import MakingSettings
from core.settings.roles import RoleSettings, Window
from core.settings.values import (
    NO_KEY,
    OFF,
    Address,
    AddressOrOff,
    File,
    Files,
    Hosts,
    Key,
    LogLevel,
    SearchBackendName,
    Seconds,
    Zone,
    split,
)
from core.settings.watches import WatchSettings

__all__ = ["OFF", "Settings", "explain"]

_SHORTEST_SECRET = 8
_LOGIN = re.compile(r"://[^/\s:@]{0,200}:[^/\s@]{1,200}@")


class Settings(
    BackupSettings, WatchSettings, MakingSettings, DispatchSettings, MailSettings, ChannelSettings, RoleSettings
):
    penny_home: File
    """Data folder. Default: `penny` in the platform's user data folder."""
    db_path: File | None = None
    """The SQLite file. Default: `penny.db` in the data folder."""
    chroma_url: Address | None = None
    """A Chroma server for the embeddings. Unset: they are kept in the data folder."""
    tz: Zone | None = None
    """Time zone until a profile sets one. Default: the system's."""

    llm_api_url: AddressOrOff | None = None
    """OpenAI-compatible endpoint, with or without `/v1`. Unset: a local or built-in model. `none`: no model."""
    llm_model: str | None = None
    """The chat model: a name, or `provider/name`. Unset: the best chat model that the server lists."""
    llm_api_key: Key = SecretStr(NO_KEY)
    """Key for that endpoint."""
    llm_model_path: File | None = None
    """A GGUF file for the built-in runtime."""
    llm_context_tokens: Window | None = None
    """The model's window, where the server does not tell it. Also the built-in runtime's window."""
    llm_timeout: Seconds = 120
    """Seconds that a model may stay silent before its call is given up."""
    llm_idle_unload_seconds: Seconds = 1800
    """Idle seconds after which the built-in runtime frees its memory."""
    llm_discovery_urls: Annotated[tuple[Address, ...], BeforeValidator(split)] = (
        "http://127.0.0.1:11434",
        "http://127.0.0.1:1234",
        "http://127.0.0.1:8000",
        "http://127.0.0.1:8080",
        "http://127.0.0.1:9931",
    )
    """Where to look for a local model server, in order. `none`: do not look."""
    llm_vision_model: str | None = None
    """Model that describes images. Unset: images are not read."""
    llm_vision_api_url: Address | None = None
    """Its endpoint. Default: the text model's."""
    llm_vision_api_key: Key | None = None
    """Its key. Default: `LLM_API_KEY`, if the endpoint is the same."""
    llm_embedding_model: str | None = None
    """Embedding model on a server. Unset: `EMBEDDING_ONNX_MODEL` runs in process."""
    llm_embedding_api_url: Address | None = None
    """Its endpoint. Default: the text model's."""
    llm_embedding_api_key: Key | None = None
    """Its key. Default: `LLM_API_KEY`, if the endpoint is the same."""
    embedding_onnx_model: str = "Xenova/all-MiniLM-L6-v2"
    """Hugging Face name or folder of the in-process embedder. `none`: keywords alone."""
    hf_endpoint: Address = "https://huggingface.co"
    """Where models are downloaded from."""

    search_backends: Annotated[tuple[SearchBackendName, ...], BeforeValidator(split)] | None = None
    """Ordered list of `searxng`, `brave`, `ddgs`, `browser`, or `none`. Unset: those configured, or else `ddgs`."""
    searxng_url: Address | None = None
    """Address of a SearXNG that has the JSON format on."""
    brave_api_key: Key | None = None
    """Key for Brave's search API."""
    brave_api_url: Address = "https://api.search.brave.com"
    """Address of Brave's search API."""
    ddgs_engine: Annotated[str, AfterValidator(str.lower)] = "duckduckgo"
    """The one engine that `ddgs` asks."""
    weather_api_url: AddressOrOff = "https://api.open-meteo.com"
    """Open-Meteo's address. `none`: weather questions are searched like any other."""
    fetch_allow_hosts: Hosts = ()
    """Comma-separated `host` or `host:port` that may be read although private."""
    fetch_timeout: Seconds = 15
    """Seconds allowed for one page, search or forecast."""
    tool_timeout: Seconds = 120
    """Seconds allowed for a whole round of searching or of reading."""

    write_allow_paths: Files = ()
    """Comma-separated folders in which she may save files, besides `workspace` in the data folder."""
    read_deny_paths: Files = ()
    """Comma-separated files and folders that she may never read, besides the built-in list."""

    browser_host: str = "127.0.0.1"
    """Address on which the API and the web app listen."""
    browser_port: Annotated[int, Field(ge=0, le=65_535)] = 9090
    """Its port. `0`: any free one."""
    browser_enabled: bool = True
    """`false` turns off the add-on's socket. The API and the web app stay."""
    api_allow_hosts: Hosts = ()
    """Host names, besides `localhost` and IP addresses, under which the API may be reached."""

    log_level: LogLevel = "INFO"
    """`DEBUG`, `INFO`, `WARNING` or `ERROR`."""
    log_file: File | None = None
    """The log. Default: `logs/penny.log` in the data folder."""
    log_max_bytes: Annotated[int, Field(ge=1000)] = 10_000_000
    """Size at which the log is rotated."""
    log_backup_count: Annotated[int, Field(ge=0, le=1000)] = 5
    """Rotated logs to keep; one at least."""

    _concealed: tuple[SecretStr, ...] = PrivateAttr(())

    @model_validator(mode="after")
    def _backends_are_configured(self) -> Self:
        for backend, name in (("searxng", "SEARXNG_URL"), ("brave", "BRAVE_API_KEY")):
            if backend in (self.search_backends or ()) and not getattr(self, name.lower()):
                raise ValueError(f"SEARCH_BACKENDS lists {backend}, but {name} is not set")
        return self

    @classmethod
    def load(cls, environment: Mapping[str, str]) -> Self:
        try:
            return cls.model_validate({name: value for name, value in environment.items() if name.isupper()})
        except ValidationError as error:
            # The values are not shown, since one may be a key.
            problems = "; ".join(
                ": ".join([*_named(problem["loc"]), explain(problem["msg"])]) for problem in error.errors()
            )
            raise SettingsError(f"Bad setting. {problems}. Mend it in the environment or in .env.") from None

    def __hash__(self) -> int:
        """Some values are mappings, which have none."""
        return hash(self.penny_home)

    def conceal(self, secrets: Iterable[str]) -> None:
        """For keys that are no setting, since a file of the owner's names their variable."""
        self._concealed = tuple(dict.fromkeys((*self._concealed, *map(SecretStr, secrets))))

    def redact(self, text: str) -> str:
        """`text` without any configured key, and without passwords in addresses."""
        keys = [value for value in vars(self).values() if type(value) is SecretStr]
        for key in (*keys, *self._concealed, *self.llm_member_api_key.values()):
            if len(secret := key.get_secret_value()) >= _SHORTEST_SECRET and secret != NO_KEY:
                text = text.replace(secret, "[secret]")
        return _LOGIN.sub("://", text)


def _named(location: tuple[int | str, ...]) -> list[str]:
    """The setting at fault, as the owner wrote it."""
    return [str(name).replace("_MEMBER_", f"_{location[-1]}_") for name in location[:1]]


def explain(message: str) -> str:
    """One of Pydantic's complaints, as the end of a sentence."""
    return message.removeprefix("Value error, ").replace("Input should", "it should").split(", unable to")[0]
