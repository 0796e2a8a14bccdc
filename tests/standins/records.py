"""A ledger and a call log that keep their entries in lists, for tests below the level of the database."""


class Records:
    def __init__(self):
        self.sent = []
        self.calls = []

    async def record(self, host, purpose, sent=""):
        self.sent.append((host, purpose, sent))

    async def log_call(self, call):
        self.calls.append(call)
