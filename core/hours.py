"""A daily span of local time, such as `22:00-08:00`."""


def spelt_out(typed: str) -> str:
    return typed
