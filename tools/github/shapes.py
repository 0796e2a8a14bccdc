"""What GitHub sends, as far as it is used. Anybody may have written the text in it."""

from datetime import datetime
from typing import TypeVar

from pydantic import AliasPath, AwareDatetime, BaseModel, Field, ValidationError

from tools.github.errors import unreadable

M = TypeVar("M", bound=BaseModel)


def read(model: type[M], value: object) -> M:
    try:
        return model.model_validate(value)
    except ValidationError:
        raise unreadable() from None


class Named(BaseModel, frozen=True):
    name: str


class Release(BaseModel, frozen=True):
    tag: str = Field(alias="tag_name")
    url: str = Field(alias="html_url")
    name: str | None = None
    notes: str | None = Field(None, alias="body")
    published: datetime | None = Field(None, alias="published_at")
    prerelease: bool = False
    draft: bool = False


class Repository(BaseModel, frozen=True):
    full_name: str
    default_branch: str
    clone_url: str


class Post(BaseModel, frozen=True):
    author: str = Field("", validation_alias=AliasPath("user", "login"))
    """Empty for a deleted account."""
    body: str | None = None


class Created(Post, frozen=True):
    """An issue or a pull request."""

    number: int
    url: str = Field(alias="html_url")
    title: str
    state: str
    created_at: AwareDatetime
    updated_at: AwareDatetime
    closed_at: AwareDatetime | None = None
    state_reason: str | None = None
    labels: tuple[Named, ...] = ()
    """GitHub silently drops those from a caller who may not push."""


class PullRequest(Created, frozen=True):
    branch: str = Field(validation_alias=AliasPath("head", "ref"))
    sha: str = Field(validation_alias=AliasPath("head", "sha"))
    source: str = Field("", validation_alias=AliasPath("head", "repo", "full_name"))
    """The repository that holds `branch`. Empty for a deleted fork."""
    base: str = Field(validation_alias=AliasPath("base", "ref"))
    draft: bool = False
    merged_at: AwareDatetime | None = None
    mergeable: bool | None = None
    """None in a list, and while GitHub works it out."""


class Comment(Post, frozen=True):
    id: int
    created_at: AwareDatetime


class LineComment(Comment, frozen=True):
    path: str
    line: int | None = None
    original_line: int | None = None
    review: int | None = Field(None, alias="pull_request_review_id")


class Review(Post, frozen=True):
    id: int
    state: str
    submitted_at: AwareDatetime | None = None
    """None while it is a draft."""


class CheckRun(BaseModel, frozen=True):
    id: int
    name: str
    status: str
    conclusion: str | None = None
    app: str = Field("", validation_alias=AliasPath("app", "slug"))
    summary: str | None = Field(None, validation_alias=AliasPath("output", "summary"))
    text: str | None = Field(None, validation_alias=AliasPath("output", "text"))

    @property
    def done(self) -> bool:
        return self.status == "completed"

    @property
    def passed(self) -> bool:
        return self.conclusion in ("success", "neutral", "skipped")

    @property
    def failed(self) -> bool:
        """A run that was cancelled, or waits for a person, neither passed nor failed: no code would mend it."""
        return self.conclusion in ("failure", "timed_out")
