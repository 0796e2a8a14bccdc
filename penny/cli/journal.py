"""`penny log`."""


def log(text: str) -> None:
    raise NotImplementedError
