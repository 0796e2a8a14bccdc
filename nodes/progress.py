"""What a node tells the owner while they wait."""

from langgraph.config import get_stream_writer

from core.messages import Stage, Status


def announce(text: str, stage: Stage | None = None) -> None:
    get_stream_writer()(Status(text=text, stage=stage))
