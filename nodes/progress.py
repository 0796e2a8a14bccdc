"""What a node tells the owner while they wait."""

from langgraph.config import get_stream_writer

from core.messages import Status


def announce(text: str) -> None:
    get_stream_writer()(Status(text=text))
