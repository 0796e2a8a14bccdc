"""Who she is to GitHub: an App's installation, a personal token, or nobody."""

import asyncio
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

from pydantic import AwareDatetime, BaseModel, SecretStr, ValidationError

from core.clock import Clock
from core.encoding import encoding_of
from core.settings import Settings
from tools.github.errors import GitHubError
from tools.github.wire import Wire, failure

_APP_SETTINGS = ("GITHUB_APP_ID", "GITHUB_APP_PRIVATE_KEY_PATH", "GITHUB_APP_INSTALLATION_ID")
_MAX_KEY_BYTES = 100_000
_RENEWED_EARLY = timedelta(minutes=5)


def missing_credentials(settings: Settings) -> str | None:
    """What has to be set before anything can be written, as a sentence."""
    unset = [name for name in _APP_SETTINGS if not getattr(settings, name.lower())]
    if not unset or settings.penny_github_token:
        return None
    return f"Set {', '.join(unset)} for a GitHub App, or PENNY_GITHUB_TOKEN for a personal token."


@dataclass(frozen=True)
class Identity:
    login: str
    shared: bool
    """Whether a person writes under it too, as with a personal token."""


class _Grant(BaseModel):
    token: SecretStr
    expires_at: AwareDatetime


class Credentials:
    def __init__(self, settings: Settings, wire: Wire, clock: Clock) -> None:
        self._settings = settings
        self._wire = wire
        self._clock = clock
        self._is_app = all(getattr(settings, name.lower()) for name in _APP_SETTINGS)
        self._grant: _Grant | None = None
        self._renewing = asyncio.Lock()

    async def token(self) -> str | None:
        async with self._renewing:
            if not self._grant or self._grant.expires_at - self._clock.now() < _RENEWED_EARLY:
                if not (proof := await self.proof()):
                    personal = self._settings.penny_github_token
                    return personal.get_secret_value() if personal else None
                self._grant = await self._granted(proof)
            return self._grant.token.get_secret_value()

    async def proof(self) -> str | None:
        """What shows that she is the App itself. None where no App is set."""
        if not self._is_app:
            return None
        app, key = self._settings.github_app_id, self._settings.github_app_private_key_path
        assert app and key
        return await asyncio.to_thread(_signed, app, key, self._clock.now())

    def discard(self, refused: str | None) -> bool:
        """After a 401. Whether another token can be had. A request beside this one may have renewed it already."""
        if self._grant and self._grant.token.get_secret_value() == refused:
            self._grant = None
        return self._is_app

    async def _granted(self, proof: str) -> _Grant:
        url = f"{self._wire.url}/app/installations/{self._settings.github_app_installation_id}/access_tokens"
        reply = await self._wire.send("POST", url, proof)
        if reply.status == 404:
            raise GitHubError("GitHub knows no such installation of the App. Check GITHUB_APP_INSTALLATION_ID.")
        if reply.status != 201:
            raise failure(reply)
        try:
            return _Grant.model_validate_json(reply.body)
        except ValidationError:
            raise GitHubError("GitHub sent no token for the App. Check GITHUB_API_URL.") from None


def _signed(app: str, key_path: Path, now: datetime) -> str:
    import jwt

    # GitHub allows ten minutes, by its own clock.
    claims = {"iss": app, "iat": now - timedelta(minutes=1), "exp": now + timedelta(minutes=9)}
    try:
        with key_path.open("rb") as file:
            raw = file.read(_MAX_KEY_BYTES)
        return jwt.encode(claims, raw.decode(encoding_of(raw)), "RS256")
    except OSError as error:
        raise GitHubError(f"I can't read GITHUB_APP_PRIVATE_KEY_PATH: {error.strerror}. Check the path.") from None
    except (jwt.PyJWTError, ValueError, TypeError, AttributeError):
        raise GitHubError(
            "GITHUB_APP_PRIVATE_KEY_PATH holds no RSA private key. Download one from the App's settings page."
        ) from None
