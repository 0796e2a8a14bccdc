"""`penny ingest`."""


def ingest(source: str) -> None:
    raise NotImplementedError
