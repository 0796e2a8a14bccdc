from tests.channels.conftest import chatting, service  # noqa: F401
