"""Settings, clock, errors, message types, and the clients for models."""

import os

# Set on import, because some of these libraries read their switch only as they load. They overrule the
# owner's shell: a LANGSMITH_TRACING left over from other work would upload every conversation.
os.environ.update(
    HF_HUB_DISABLE_TELEMETRY="1",
    LANGCHAIN_TRACING="false",
    LANGCHAIN_TRACING_V2="false",
    LANGSMITH_TRACING="false",
    LANGSMITH_TRACING_V2="false",
    ORT_DISABLE_TELEMETRY="1",
    PYDANTIC_DISABLE_PLUGINS="1",  # They would see all that is validated, and looking for them slows each start.
)
