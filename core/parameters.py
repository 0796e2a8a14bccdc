"""Parameters that can change while Penny runs. `/config`, the settings page and the docs all come from here."""

import re
from collections.abc import Mapping
from difflib import get_close_matches
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from core.errors import InputError
from core.hours import NONE, spelt_out, time_of_day
from core.settings import explain
from core.settings.channels import ChatService
from core.text import shorten

MAX_COUNCIL_ROUNDS = 5

_YEAR = 365 * 86_400
_SEARCH_ADDRESS = re.compile(r"https?://(?:[^\s/?#@]*@)?(?:[\w.-]+|\[[0-9A-Fa-f:.]+\])(?::\d{1,5})?[/?]\S*")


def _search_address(text: str) -> str:
    """Its host must be closed off, or the query would become part of a name that is looked up."""
    if not _SEARCH_ADDRESS.fullmatch(text):
        raise ValueError("it should be a search page's address up to the query, like https://duckduckgo.com/?q=")
    return text


def _time(text: str) -> str:
    if (time := time_of_day(text.strip().lower())) is None:
        raise ValueError("it should be a time of day, like 18:00 or 9pm")
    return f"{time:%H:%M}"


def _time_or_none(text: str) -> str:
    return NONE if text.strip().lower() in (NONE, "off") else _time(text)


class Parameters(BaseModel):
    """A field's `title` is the group under which it is listed."""

    model_config = ConfigDict(
        frozen=True, alias_generator=str.upper, use_attribute_docstrings=True, allow_inf_nan=False
    )

    answer_max_tokens: Annotated[int, Field(title="Chat", ge=32, le=8000)] = 400
    """Longest answer from sources. A writing task may take four times as much."""
    message_context_limit: Annotated[int, Field(title="Chat", ge=1, le=500)] = 20
    """Latest messages that the model sees, as far as they fit."""
    message_max_steps: Annotated[int, Field(title="Chat", ge=1, le=100)] = 8
    """Steps for one reply. The first try is one, a second search another, a repair another."""
    approval_seconds: Annotated[float, Field(title="Chat", gt=0, le=3600)] = 60
    """How long she waits for your yes. Silence is a no."""
    send_pictures: Annotated[Literal["all", "thoughts", "none"], BeforeValidator(str.lower), Field(title="Chat")] = (
        "all"
    )
    """Which messages on a chat service carry the picture of a page that they cite."""

    chat_max_queries: Annotated[int, Field(title="Search", ge=1, le=10)] = 3
    """Parts of a question that are looked up, and links in a message that are read."""
    evidence_max_chars: Annotated[int, Field(title="Search", ge=200, le=100_000)] = 3000
    """Passages that the model gets for each part of a question, as far as they fit."""
    pages_per_query: Annotated[int, Field(title="Search", ge=1, le=10)] = 3
    """Search results that are read."""
    slow_page_seconds: Annotated[float, Field(title="Search", gt=0, le=600)] = 3
    """How long slower pages are waited for, once one page is in."""
    search_url: Annotated[str, Field(title="Search", max_length=2000), AfterValidator(_search_address)] = (
        "https://duckduckgo.com/?q="
    )
    """What the `browser` search backend puts before a query."""
    domain_permission_mode: Annotated[
        Literal["restrict", "allow_all"], BeforeValidator(str.lower), Field(title="Search")
    ] = "restrict"
    """`allow_all` lets her open any site in your browser without asking, unless you have blocked it."""

    related_knowledge_limit: Annotated[int, Field(title="Recall", ge=1, le=100)] = 5
    """Page summaries that are recalled."""
    related_knowledge_score_floor: Annotated[float, Field(title="Recall", gt=0, le=1)] = 0.34
    """Lowest score that a recalled summary may have."""
    related_messages_limit: Annotated[int, Field(title="Recall", ge=1, le=500)] = 10
    """Past messages that are recalled, where no budget is given."""
    related_facts_limit: Annotated[int, Field(title="Recall", ge=1, le=500)] = 10
    """Facts, decisions and open threads that are recalled."""
    recall_support_floor: Annotated[float, Field(title="Recall", gt=0, le=2)] = 0.6
    """How well one message or fact must bear out a query for anything to be recalled."""
    recall_meaning_weight: Annotated[float, Field(title="Recall", ge=0, le=100)] = 4
    """Weight of a message's closeness in meaning."""
    recall_centrality_penalty: Annotated[float, Field(title="Recall", ge=0, le=10)] = 0.5
    """Share of a message's closeness to all others that is taken off."""
    recall_words_weight: Annotated[float, Field(title="Recall", ge=0, le=100)] = 1
    """Weight of the query's words in a message."""
    recall_context_weight: Annotated[float, Field(title="Recall", ge=0, le=100)] = 1
    """Weight of its neighbours and of its sitting."""
    recall_period_weight: Annotated[float, Field(title="Recall", ge=0, le=100)] = 5
    """Weight of being said in the period that the query names."""
    embedding_backfill_batch_limit: Annotated[int, Field(title="Recall", ge=1, le=5000)] = 50
    """Texts that are embedded at a time while the index catches up."""

    knowledge_extraction_batch_limit: Annotated[int, Field(title="History", ge=1, le=1000)] = 20
    """Pages that one history run summarises."""
    history_message_limit: Annotated[int, Field(title="History", ge=1, le=100_000)] = 100
    """Messages that one history run learns from."""
    preference_dedup_embedding_threshold: Annotated[float, Field(title="History", gt=0, le=1)] = 0.85
    """Cosine at which two topics are one."""
    preference_dedup_tcr_threshold: Annotated[float, Field(title="History", gt=0, le=1)] = 0.6
    """Share of words at which two topics are one."""
    preference_mention_threshold: Annotated[int, Field(title="History", ge=1, le=1000)] = 2
    """Mentions before she acts on a preference that she inferred."""
    history_interval: Annotated[float, Field(title="History", gt=0, le=_YEAR)] = 900
    """Seconds between history runs."""

    idle_seconds: Annotated[float, Field(title="Background", gt=0, le=_YEAR)] = 60
    """Quiet after which background work may start."""
    background_daily_model_calls: Annotated[int, Field(title="Background", ge=0, le=1_000_000)] = 300
    """Model calls a day that she makes by herself. 0 turns learning and thinking off."""
    background_daily_searches: Annotated[int, Field(title="Background", ge=0, le=1_000_000)] = 40
    """Searches a day that she makes by herself. 0 turns thinking off."""
    background_on_battery: Annotated[bool, Field(title="Background")] = False
    """Whether background work goes on while the machine runs on its battery."""
    background_max_cpu_percent: Annotated[float, Field(title="Background", gt=0, le=100)] = 90
    """Use of all cores above which no background work starts."""

    inner_monologue_interval: Annotated[float, Field(title="Thinking", gt=0, le=_YEAR)] = 1200
    """Seconds between thinking runs."""
    inner_monologue_max_queries: Annotated[int, Field(title="Thinking", ge=1, le=10)] = 3
    """Queries in one thinking run."""
    inner_monologue_max_steps: Annotated[int, Field(title="Thinking", ge=1, le=100)] = 5
    """Steps for one thought, counted as for a reply."""
    free_thinking_probability: Annotated[float, Field(title="Thinking", ge=0, le=1)] = 0.2
    """Share of thinking runs that explore freely."""
    max_unnotified_thoughts: Annotated[int, Field(title="Thinking", ge=1, le=10_000)] = 20
    """Unsent thoughts at which thinking stops."""
    thought_dedup_embedding_threshold: Annotated[float, Field(title="Thinking", gt=0, le=1)] = 0.7
    """Cosine to an earlier thought that makes a thought a repeat."""
    thought_dedup_tcr_threshold: Annotated[float, Field(title="Thinking", gt=0, le=1)] = 0.5
    """Share of title words that makes a thought a repeat."""
    think_about_private_matters: Annotated[bool, Field(title="Thinking")] = False
    """Whether open threads and imported chats may seed a search."""

    notify_check_interval: Annotated[float, Field(title="Notify", gt=0, le=_YEAR)] = 300
    """Seconds between notify runs."""
    notify_candidates: Annotated[int, Field(title="Notify", ge=1, le=100)] = 5
    """Thoughts on the shortlist."""
    notify_cooldown_min: Annotated[float, Field(title="Notify", gt=0, le=_YEAR)] = 600
    """Seconds between unprompted messages. It doubles with each one that is ignored."""
    notify_cooldown_max: Annotated[float, Field(title="Notify", gt=0, le=_YEAR)] = 604_800
    """Longest that this gap grows."""
    notify_daily_cap: Annotated[int, Field(title="Notify", ge=0, le=1000)] = 3
    """Thoughts and check-ins that she sends in a day."""
    notify_channel: Annotated[
        Literal["last", ChatService, "browser", "terminal", "api"],
        BeforeValidator(str.lower),
        Field(title="Notify"),
    ] = "last"
    """Where unprompted messages go. `last`: where you last wrote."""
    quiet_hours: Annotated[str, AfterValidator(spelt_out), Field(title="Notify")] = "22:00-08:00"
    """Local hours in which she sends no thought or check-in, or `none`."""
    check_in_days: Annotated[float, Field(title="Notify", ge=0, le=365)] = 7
    """Days between check-ins. 0: never."""

    digest_time: Annotated[str, AfterValidator(_time), Field(title="Notify")] = "18:00"
    """Local time at which notices of low severity are sent together."""
    journal_reminder: Annotated[str, AfterValidator(_time_or_none), Field(title="Notify")] = NONE
    """Local time at which she reminds you of the journal, on a day with no entry, or `none`."""

    watch_interval: Annotated[float, Field(title="Watches", ge=60, le=_YEAR)] = 3600
    """Seconds between two checks of a watch that names no pace of its own."""

    council_rounds: Annotated[int, Field(title="Council", ge=1, le=MAX_COUNCIL_ROUNDS)] = 2
    """Most times that each member speaks. A round that brings nothing new is the last."""

    email_body_max_length: Annotated[int, Field(title="Mail", ge=1, le=200_000)] = 4000
    """Characters that are read of each mail."""
    email_list_limit: Annotated[int, Field(title="Mail", ge=1, le=200)] = 10
    """Mails that are listed from a folder."""
    email_search_limit: Annotated[int, Field(title="Mail", ge=1, le=200)] = 10
    """Mails that one search gives."""
    jmap_request_timeout: Annotated[float, Field(title="Mail", gt=0, le=600)] = 30
    """Seconds allowed for one request to any mail server."""

    run_log_days: Annotated[int, Field(title="Storage", ge=1, le=36_500)] = 30
    """Days for which runs, their model calls and the pages that they read are kept."""
    ledger_days: Annotated[int, Field(title="Storage", ge=1, le=36_500)] = 365
    """Days for which the privacy ledger keeps what was sent out."""
    audit_days: Annotated[int, Field(title="Storage", ge=1, le=36_500)] = 365
    """Days for which the audit log keeps a call. One that belongs to a kept message or file stays with it."""
    usage_days: Annotated[int, Field(title="Storage", ge=1, le=36_500)] = 730
    """Days for which the counts behind `/usage` are kept."""

    @classmethod
    def parse(cls, values: Mapping[str, str]) -> Self:
        """Names that are no parameter are ignored, so a whole environment may be given."""
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            problem = error.errors()[0]
            value = shorten(str(problem["input"]), 40)
            raise InputError(f"{problem['loc'][0]} cannot be “{value}”: {explain(problem['msg'])}.") from None

    def value(self, name: str) -> str:
        value = getattr(self, name.lower())
        if isinstance(value, bool):
            return str(value).lower()
        return f"{value:.12g}" if isinstance(value, float) else str(value)


DECLARED = {name.upper(): field for name, field in Parameters.model_fields.items()}


def parameter_named(typed: str) -> str:
    name = typed.upper().replace("-", "_")
    if name in DECLARED:
        return name
    close = get_close_matches(name[:100], DECLARED, n=1)
    cure = f"Did you mean {close[0]}?" if close else "/config lists them; other settings go in .env."
    raise InputError(f"There is no parameter called “{shorten(typed, 40)}”. {cure}")
